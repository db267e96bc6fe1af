#pragma once

#include <map>
#include <vector>

#include "common/formats/read_context.h"
#include "common/formats/rt/line.h"

namespace mpitrace {

// Reads the cameras and keyframes of a .rt file.
class RtCameras {
 public:
  // What a camera or a keyframe says. The last three are 0 where it does not.
  struct Pose {
    Vec3 eye;
    // A camera's direction, or a keyframe's target.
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

  // The keyword of the first of these lines, whether or not it was sound.
  SourceSpan first() const { return first_; }
  bool has_lens() const { return has_lens_; }
  // Once the settings are settled.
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
