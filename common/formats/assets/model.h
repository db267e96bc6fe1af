#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "common/formats/read_context.h"

namespace mpitrace {

// Named by their files' extensions.
enum class ModelKind : std::uint8_t { kObj, kPly, kStl, kGltf, kGlb };
template <>
inline constexpr std::array kNames<ModelKind> = {"obj", "ply", "stl", "gltf", "glb"};

// In a right-handed space, with at least one triangle.
struct Model {
  Mesh mesh;
  std::vector<Material> materials;
};

// Edges flatter than `crease_degrees` are shaded smoothly; without it, the file's normals count.
// Throws SyntaxError, and warns, at `place`.
Model load_model(const std::filesystem::path& path, std::optional<double> crease_degrees,
                 ReadContext& context, SourceSpan place);

}  // namespace mpitrace
