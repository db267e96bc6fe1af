#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "common/formats/assets/model.h"
#include "common/formats/rt/placement.h"

namespace mpitrace {

// Reads the mesh lines of a .rt file. A model is loaded once, however many lines name it.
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
  struct Use : RtPlacement {
    // This points into the Entry's first_materials.
    const std::uint32_t* first_material = nullptr;
  };

  // A loaded model, and the lines that use it.
  struct Entry {
    Model model;
    // These are grouped by their smooth= angle, in the order of `angles`.
    std::vector<std::vector<Use>> uses{};
    std::vector<CreaseAngle> angles{};
    std::map<CreaseAngle, std::size_t> angle_indices{};
    // Lines with the same key=value material pairs share one copy of the model's materials.
    // finish() makes the copies, and stores the index of each copy's first material here.
    std::map<MaterialPairs, std::uint32_t> first_materials{};
  };

  Entry& entry_for(RtLine& line, SourceSpan field);

  ReadContext& context_;
  const RtMaterials& materials_;
  std::deque<Entry> entries_;
  // These are totals over all entries, to be checked against the limits.
  std::size_t use_count_ = 0;
  std::size_t material_count_ = 0;
  // The key is a model's real path.
  std::map<std::filesystem::path, std::size_t> entry_indices_;
};

}  // namespace mpitrace
