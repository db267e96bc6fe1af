#pragma once

#include "common/formats/rt/line.h"
#include "common/formats/scene_builder.h"

namespace mpitrace {

// Reads the light lines of a .rt file.
class RtLights {
 public:
  explicit RtLights(SceneBuilder& builder) : builder_(builder) {}

  void point(RtLine& line);
  void directional(RtLine& line);
  void spot(RtLine& line);
  void area(RtLine& line);

  // Returns whether the file has a light line, valid or not.
  bool has_any() const { return has_any_; }

 private:
  void add_light(Light light, double full_at, const RtLine& line);

  SceneBuilder& builder_;
  bool has_any_ = false;
};

}  // namespace mpitrace
