#pragma once

#include <string>
#include <utility>
#include <vector>

namespace mpitrace {

// An ordered list of names and their values as text, such as a render's settings.
using NamedValues = std::vector<std::pair<std::string, std::string>>;

}  // namespace mpitrace
