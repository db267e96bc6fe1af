#pragma once

#include <string>
#include <string_view>

namespace mpitrace {

// A text that no other process has, on any node. It is part of the names of this process's lock
// files and unfinished files.
const std::string& process_tag();

// Whether the process with that tag ran on this node, and has ended.
bool is_known_to_have_ended(std::string_view tag);

}  // namespace mpitrace
