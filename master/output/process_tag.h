#pragma once

#include <string>
#include <string_view>

namespace mpitrace {

// Returns a string that is unique to this process across all nodes. The names of this process's
// lock files have it.
const std::string& process_tag();

// Returns what ends the names of this process's part files: its rank, and the master's process tag.
// Whoever finds the master's lock abandoned thus finds the leaders' part files too.
const std::string& part_tag();
void set_masters_tag(int own_rank, std::string_view tag);

// Returns whether the process with that tag ran on this node, and has ended.
bool is_known_to_have_ended(std::string_view tag);

}  // namespace mpitrace
