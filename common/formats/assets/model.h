#pragma once

#include <filesystem>
#include <vector>

#include "common/formats/geometry/triangle_mesh.h"
#include "common/formats/read_context.h"

namespace mpitrace {

// The model formats are named by their files' extensions.
enum class ModelKind : std::uint8_t { kObj, kPly, kStl, kGltf, kGlb };
template <>
inline constexpr std::array kNames<ModelKind> = {"obj", "ply", "stl", "gltf", "glb"};

// A loaded model file. Its triangles are in a right-handed space.
struct Model {
  TriangleMesh triangles;
  std::vector<Material> materials;
};

// Warnings and errors point at `place`. Throws SyntaxError.
Model load_model(const std::filesystem::path& path, ReadContext& context, SourceSpan place);

// Linearises the model's colours by the output's gamma, as TextureLoader::finish() does its images.
void undo_gamma(Gamma gamma, int threads, Model& model);

}  // namespace mpitrace
