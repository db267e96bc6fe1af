#pragma once

#include <string>

namespace mpitrace {

// A glTF file without what we do not use, on some of which Assimp crashes. Throws InputError for
// what Assimp would misread, and for nesting that would overflow its stack or never end.
std::string plain_gltf(std::string_view bytes, bool is_binary);

}  // namespace mpitrace
