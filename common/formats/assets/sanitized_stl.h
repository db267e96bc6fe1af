#pragma once

#include <string>

namespace mpitrace {

// An STL file, text or binary, in the form that Assimp reads right. Throws InputError.
std::string sanitized_stl(std::string bytes);

}  // namespace mpitrace
