#pragma once

#include <string>

namespace mpitrace {

// Converts text or binary STL to a binary form that Assimp reads correctly. Throws InputError.
std::string sanitized_stl(std::string bytes);

}  // namespace mpitrace
