#pragma once

#include <vector>

#include "master/formats/reading.h"
#include "master/formats/rt/cameras.h"
#include "master/formats/rt/line.h"

namespace mpitrace {

// Reads the lines of a .rt file that hold for the whole picture: size, background and settings.
class RtStagecraft {
 public:
  RtStagecraft(Reading& reading, RtCameras& cameras) : reading_(reading), cameras_(cameras) {}

  void resolution(RtLine& line);
  void ambient(RtLine& line);
  void background(RtLine& line);
  void set(RtLine& line);

  // Settles the settings, with no kAuto left, and makes the cameras. What the scene lacks is
  // reported at `start`.
  void finish(Place start, bool has_light);

 private:
  void background_image(RtLine& line);

  // Notes the keyword in `first`, and throws if an earlier line has.
  void claim(Place& first, Place keyword) const;

  Reading& reading_;
  RtCameras& cameras_;
  // The first keyword of each kind, whether or not its line was sound.
  Place resolution_;
  Place ambient_;
  Place background_;
};

}  // namespace mpitrace
