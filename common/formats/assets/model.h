#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "common/formats/read_context.h"

namespace mpitrace {

// The model formats are named by their files' extensions.
enum class ModelKind : std::uint8_t { kObj, kPly, kStl, kGltf, kGlb };
template <>
inline constexpr std::array kNames<ModelKind> = {"obj", "ply", "stl", "gltf", "glb"};

// A loaded model file. Its mesh is in a right-handed space, and has at least one triangle.
struct Model {
  Mesh mesh;
  std::vector<Material> materials;
};

// Loads a model. Edges that bend by less than `crease_degrees` are shaded smoothly. Without that
// angle, the file's normals are used where it has any. Warnings and errors point at `place`. Throws
// SyntaxError.
Model load_model(const std::filesystem::path& path, std::optional<double> crease_degrees,
                 ReadContext& context, SourceSpan place);

}  // namespace mpitrace
