#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "common/formats/assets/model.h"
#include "common/formats/rt/materials.h"

namespace mpitrace {

// Reads the mesh lines of a .rt file. Each file is loaded once.
class RtMeshes {
 public:
  RtMeshes(ReadContext& context, const RtMaterials& materials)
      : context_(context), materials_(materials) {}

  void mesh(RtLine& line);
  // Adds the meshes to the scene. The settings must have been applied, and the scene must already
  // have the other shapes' materials.
  void finish();

 private:
  // One mesh line, which is an instance of a model.
  struct Use {
    Vec3 position;
    Affine turn;
    double scale = 1;
    // The model's longest side is scaled to this length, and the model stands on `position`. 0
    // keeps the model's own size and origin.
    double fit = 0;
    Rgb colour = Rgb::grey(1);
    // This points into the Entry's first_materials.
    const std::uint32_t* first_material = nullptr;
    SourceSpan place;
  };
  // A loaded model, and the lines that use it.
  struct Entry {
    Model model;
    std::vector<Use> uses;
    // Each distinct set of pairs in the uses gets its own copy of the model's materials. finish()
    // makes the copies, and stores the index of each copy's first material here.
    std::map<MaterialPairs, std::uint32_t> first_materials{};
  };

  Entry& entry_for(RtLine& line, SourceSpan field, std::optional<double> crease_degrees);
  Affine map_of(const Use& use, const Box& box) const;

  ReadContext& context_;
  const RtMaterials& materials_;
  std::deque<Entry> entries_;
  std::size_t uses_ = 0;
  std::size_t materials_wanted_ = 0;
  std::map<std::pair<std::filesystem::path, std::optional<double>>, std::size_t> numbers_;
};

}  // namespace mpitrace
