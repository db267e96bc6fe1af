#pragma once

#include <vector>

#include "common/formats/read_context.h"
#include "common/formats/rt/cameras.h"
#include "common/formats/rt/line.h"

namespace mpitrace {

// Reads the lines of a .rt file that hold for the whole picture: size, background and settings.
class RtDirectives {
 public:
  RtDirectives(ReadContext& context, RtCameras& cameras) : context_(context), cameras_(cameras) {}

  void resolution(RtLine& line);
  void ambient(RtLine& line);
  void background(RtLine& line);
  void set(RtLine& line);

  // Settles the settings, with no kAuto left, and makes the cameras. What the scene lacks is
  // reported at `start`.
  void finish(SourceSpan start, bool has_light);

 private:
  void background_image(RtLine& line);

  // Notes the keyword in `first`, and throws if an earlier line has.
  void claim(SourceSpan& first, SourceSpan keyword) const;

  ReadContext& context_;
  RtCameras& cameras_;
  // The first keyword of each kind, whether or not its line was sound.
  SourceSpan resolution_;
  SourceSpan ambient_;
  SourceSpan background_;
};

}  // namespace mpitrace
