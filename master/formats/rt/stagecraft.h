#pragma once

#include <vector>

#include "master/formats/reading.h"
#include "master/formats/rt/cameras.h"
#include "master/formats/rt/line.h"

namespace mpitrace {

// Reads the lines of a .rt file that are not shapes: size, lights, background, settings.
class RtStagecraft {
 public:
  RtStagecraft(Reading& reading, RtCameras& cameras) : reading_(reading), cameras_(cameras) {}

  void resolution(RtLine& line);
  void ambient(RtLine& line);
  void point_light(RtLine& line);
  void directional_light(RtLine& line);
  void spot_light(RtLine& line);
  void area_light(RtLine& line);
  void background(RtLine& line);
  void set(RtLine& line);

  // Settles the settings, with no kAuto left, and makes the cameras. What the scene lacks is
  // reported at `start`.
  void finish(Place start);

 private:
  void add_light(Light light, double full_at, const RtLine& line);
  void background_image(RtLine& line);

  // Notes the keyword in `first`, and throws if an earlier line has.
  void claim(Place& first, Place keyword) const;

  Reading& reading_;
  RtCameras& cameras_;
  // The first keyword of each kind, whether or not its line was sound.
  Place first_light_;
  Place resolution_;
  Place ambient_;
  Place background_;
};

}  // namespace mpitrace
