#pragma once

#include <string>
#include <string_view>

namespace mpitrace {

// Returns a string that is unique to this process across all nodes. It is part of the names of this
// process's lock files and part files.
const std::string& process_tag();

// Returns whether the process with that tag ran on this node, and has ended.
bool is_known_to_have_ended(std::string_view tag);

}  // namespace mpitrace
