#pragma once

#include <filesystem>

namespace mpitrace {

// Assimp follows a glTF file's nesting by recursion, and copies a node for each way to it. This
// throws InputError if that would overflow the stack or never end. Other faults are left to Assimp.
void check_gltf_is_shallow(const std::filesystem::path& path, bool is_binary);

}  // namespace mpitrace
