#pragma once

#include "common/formats/rt/line.h"
#include "common/formats/scene_builder.h"

namespace mpitrace {

class RtLights {
 public:
  explicit RtLights(SceneBuilder& builder) : builder_(builder) {}

  void point(RtLine& line);
  void directional(RtLine& line);
  void spot(RtLine& line);
  void area(RtLine& line);

  // Whether or not its line was sound.
  bool has_any() const { return has_any_; }

 private:
  void add_light(Light light, double full_at, const RtLine& line);

  SceneBuilder& builder_;
  bool has_any_ = false;
};

}  // namespace mpitrace
