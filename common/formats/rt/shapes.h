#pragma once

#include <optional>
#include <vector>

#include "common/formats/rt/line.h"
#include "common/formats/rt/materials.h"
#include "common/formats/scene_builder.h"
#include "common/formats/settings/settings.h"

namespace mpitrace {

// Reads the shape lines of a .rt file.
class RtShapes {
 public:
  RtShapes(SceneBuilder& builder, RtMaterials& materials)
      : builder_(builder), materials_(materials) {}

  void sphere(RtLine& line);
  void plane(RtLine& line);
  void square(RtLine& line);
  void cylinder(RtLine& line);
  void triangle(RtLine& line);
  void cube(RtLine& line);
  void pyramid(RtLine& line);
  void cone(RtLine& line);
  void disc(RtLine& line);
  void polyhedron(RtLine& line);

  // Moves the cylinders and cones, opens or caps the cylinders, and mirrors patterns, as the
  // conventions ask. Until then, the point on such a shape's line is taken for its base, since a
  // later line may say what it means. No convention may still be kAuto.
  void apply_conventions(const Settings& settings, int threads);

 private:
  [[gnu::always_inline]] ShapeStyle style(RtLine& line, std::optional<Rgb> colour = std::nullopt) {
    return {materials_.read_appearance(line, colour), line.keyword()};
  }

  SceneBuilder& builder_;
  RtMaterials& materials_;
};

}  // namespace mpitrace
