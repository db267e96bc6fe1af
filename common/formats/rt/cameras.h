#pragma once

#include <map>
#include <vector>

#include "common/formats/read_context.h"
#include "common/formats/rt/line.h"

namespace mpitrace {

// Reads the cameras and keyframes of a .rt file.
class RtCameras {
 public:
  // The values on a camera or keyframe line. Aperture, focus and span are 0 unless given.
  struct Pose {
    Vec3 eye;
    // This is a camera's direction, or a keyframe's target.
    Vec3 aim;
    double degrees = 0;
    double aperture = 0;
    double focus = 0;
    double orthographic_span = 0;
    SourceSpan place{};
  };

  explicit RtCameras(ReadContext& context) : context_(context) {}

  void camera(RtLine& line);
  void keyframe(RtLine& line);

  // Returns the keyword of the first camera line, valid or not, or else of the first keyframe.
  SourceSpan first() const { return first_; }
  bool has_lens() const { return has_lens_; }
  // Adds the cameras and the camera path. The settings must have been applied.
  void finish();

 private:
  void read_optics(RtLine& line, Pose& pose);

  ReadContext& context_;
  std::vector<Pose> cameras_;
  std::map<int, Pose> keyframes_;
  SourceSpan first_;
  bool has_lens_ = false;
};

}  // namespace mpitrace
