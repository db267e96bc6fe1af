#pragma once

#include "master/cli/options.h"

namespace mpitrace {

struct CommandLine {
  Options options;
  // These are the scenes' names as typed.
  std::vector<std::string> scenes;
  std::vector<std::string> notes;
  // These are the arguments without most of the scenes, for the teams' leaders.
  std::vector<std::string> short_form;
};

// Returns nothing once it has answered --help or --version. Throws InputError.
std::optional<CommandLine> parse_command_line(const std::vector<std::string>& arguments);

}  // namespace mpitrace
