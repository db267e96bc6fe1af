#pragma once

#include <string>
#include <utility>
#include <vector>

namespace mpitrace {

using NamedValues = std::vector<std::pair<std::string, std::string>>;

}  // namespace mpitrace
