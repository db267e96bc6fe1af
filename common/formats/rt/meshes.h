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
  // Once the settings are settled, and the scene has the other shapes' materials.
  void finish();

 private:
  struct Use {
    Vec3 position;
    Affine turn;
    double scale = 1;
    // The length that its longest side is to have; 0 leaves its size and its origin.
    double fit = 0;
    Rgb colour = Rgb::grey(1);
    // In its Entry's first_materials.
    const std::uint32_t* first_material = nullptr;
    SourceSpan place;
  };
  struct Entry {
    Model model;
    std::vector<Use> uses;
    // For each set of pairs in its uses: the number of the first of the model's materials, once
    // finish() has made them.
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
