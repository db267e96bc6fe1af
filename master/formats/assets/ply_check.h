#pragma once

#include <filesystem>

namespace mpitrace {

// Throws InputError, with the cause, unless a PLY file holds all that its header announces. Assimp
// would make up the rest, or wait for it forever.
void check_ply_is_whole(const std::filesystem::path& path);

}  // namespace mpitrace
