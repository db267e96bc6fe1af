#pragma once

#include <vector>

#include "common/formats/read_context.h"
#include "common/formats/rt/cameras.h"
#include "common/formats/rt/line.h"

namespace mpitrace {

// Reads the lines of a .rt file that apply to the whole picture: resolution, ambient light,
// background and settings.
class RtDirectives {
 public:
  RtDirectives(ReadContext& context, RtCameras& cameras) : context_(context), cameras_(cameras) {}

  void resolution(RtLine& line);
  void ambient(RtLine& line);
  void background(RtLine& line);
  void set(RtLine& line);

  // Applies the settings, resolves the conventions that are kAuto, and makes the cameras. A missing
  // camera or light is reported at `start`.
  void finish(SourceSpan start, bool has_light);

 private:
  void background_image(RtLine& line);

  // Stores the keyword in `first`. Throws SyntaxError if an earlier line has already set `first`.
  void claim(SourceSpan& first, SourceSpan keyword) const;

  ReadContext& context_;
  RtCameras& cameras_;
  // These hold the keyword of the first line of each kind, whether or not the line was valid.
  SourceSpan resolution_;
  SourceSpan ambient_;
  SourceSpan background_;
};

}  // namespace mpitrace
