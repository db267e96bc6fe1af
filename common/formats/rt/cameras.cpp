#include "common/formats/rt/cameras.h"

#include <algorithm>

#include "common/formats/camera_basis.h"
#include "common/formats/limits.h"
#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

using Pose = RtCameras::Pose;
using Keyframes = std::map<int, Pose>;

// These angles, in degrees, replace fields of view of 0 and 180, which have no projection.
constexpr double kNarrowestView = 0.01;
constexpr double kWidestView = 179.99;

Camera camera_of(const Pose& pose, Vec3 direction, const Settings& settings) {
  const Vec3 forward = unit(direction);
  const auto [level, up] = tangent_frame(forward);
  const Vec3 right = settings.conventions.handedness == Handedness::kRight ? -level : level;
  const Resolution size = settings.resolution;
  const bool is_orthographic = pose.orthographic_span > 0;
  const double span =
      is_orthographic ? pose.orthographic_span : span_of_angle(radians(pose.degrees));
  const double pixel =
      span / (settings.conventions.fov_axis == FovAxis::kHorizontal ? size.width : size.height);
  Camera camera = centred_camera({pose.eye, forward, right, up}, pixel, pixel, size);
  if (is_orthographic) camera.projection = Camera::Projection::kOrthographic;
  if (pose.aperture > 0)
    camera.lens = {right * (pose.aperture / 2), up * (-pose.aperture / 2), pose.focus};
  return camera;
}

// Evaluates a Catmull-Rom spline through the keyframes. The value is constant before the first,
// after the last, and between two consecutive keyframes of equal value.
template <class Value>
Value value_at(const Keyframes& keys, int frame, Value Pose::*field) {
  const auto after = keys.upper_bound(frame);
  if (after == keys.begin()) return after->second.*field;
  const auto before = std::prev(after);
  if (after == keys.end() || before->second.*field == after->second.*field)
    return before->second.*field;
  const double frames = after->first - before->first;
  const auto slope = [&](Keyframes::const_iterator key) {
    const auto last = key == keys.begin() ? key : std::prev(key);
    const auto next = std::next(key) == keys.end() ? key : std::next(key);
    const auto holds = [&](auto other) {
      return other != key && other->second.*field == key->second.*field;
    };
    return holds(last) || holds(next) ? Value{}
                                      : (next->second.*field - last->second.*field) *
                                            (frames / (next->first - last->first));
  };
  const double t = (frame - before->first) / frames;
  const Value rise = after->second.*field - before->second.*field;
  return before->second.*field + rise * (t * t * (3 - 2 * t)) +
         (slope(before) * (1 - t) - slope(after) * t) * (t * (1 - t));
}

Camera camera_on_path(const Keyframes& keys, int frame, const Settings& settings) {
  // A size is clamped to its two keyframes, since the spline could overshoot to zero or below.
  const auto size_at = [&](double Pose::*field) {
    const auto after = keys.lower_bound(frame);
    const double next = (after == keys.end() ? std::prev(after) : after)->second.*field;
    const double last = (after == keys.begin() ? after : std::prev(after))->second.*field;
    return std::clamp(value_at(keys, frame, field), std::min(last, next), std::max(last, next));
  };
  const Pose pose{value_at(keys, frame, &Pose::eye),
                  value_at(keys, frame, &Pose::aim),
                  size_at(&Pose::degrees),
                  size_at(&Pose::aperture),
                  size_at(&Pose::focus),
                  size_at(&Pose::orthographic_span)};
  if (pose.aim == pose.eye)
    throw InputError(fmt::format("in frame {}, the camera's path meets its target", frame));
  return camera_of(pose, pose.aim - pose.eye, settings);
}

}  // namespace

void RtCameras::read_optics(RtLine& line, Pose& pose) {
  const SourceSpan field = line.take();
  pose.degrees = angle_field(field, "the field of view");
  const auto [aperture, focus, span] = line.sizes<3>({"aperture", "focus", "ortho"});
  pose.aperture = aperture;
  pose.focus = focus;
  pose.orthographic_span = span;
  pose.place = line.keyword();
  if (aperture > 0 && span > 0)
    throw SyntaxError(pose.place, "an orthographic camera has no aperture");
  has_lens_ |= aperture > 0;
  if (pose.degrees == 0 || pose.degrees == 180) {
    pose.degrees = pose.degrees == 0 ? kNarrowestView : kWidestView;
    if (span == 0)
      context_.diagnostics.warn(
          field, fmt::format("this field of view cannot be drawn; {} is used", pose.degrees));
  }
}

void RtCameras::camera(RtLine& line) {
  if (!equal_ignoring_case(first_, "c")) first_ = line.keyword();
  Pose pose;
  pose.eye = line.point("the position");
  const SourceSpan direction_field = line.peek();
  pose.aim = line.point("the direction");
  read_optics(line, pose);
  if (pose.aperture > 0 && pose.focus == 0)
    throw SyntaxError(pose.place, "an aperture needs focus=DISTANCE too");
  if (pose.aim == Vec3{}) {
    context_.diagnostics.warn(direction_field, "the camera has no direction; it looks along +z");
    pose.aim = {0, 0, 1};
  }
  cameras_.push_back(pose);
}

void RtCameras::keyframe(RtLine& line) {
  if (first_.empty()) first_ = line.keyword();
  const SourceSpan number = line.take();
  const int frame = integer_field(number, "the frame", 0, kMaxFrameNumber);
  Pose pose;
  pose.eye = line.point("the position");
  pose.aim = line.point("the target");
  read_optics(line, pose);
  if (pose.aim == pose.eye) throw SyntaxError(pose.place, "the camera looks at its own position");
  if (pose.focus == 0) pose.focus = length(pose.aim - pose.eye);
  if (!keyframes_.empty() &&
      (keyframes_.begin()->second.orthographic_span > 0) != (pose.orthographic_span > 0)) {
    throw SyntaxError(pose.place, "all keyframes must have ortho=, or none");
  }
  if (!keyframes_.emplace(frame, pose).second)
    throw SyntaxError(number, fmt::format("a second keyframe for frame {}", frame));
}

void RtCameras::finish() {
  const Settings& settings = context_.settings;
  for (const Pose& pose : cameras_)
    context_.builder.add_camera(camera_of(pose, pose.aim, settings), pose.place);
  if (keyframes_.empty()) return;
  const auto& [first, pose] = *keyframes_.begin();
  if (cameras_.empty())
    context_.builder.add_camera(camera_on_path(keyframes_, first, settings), pose.place);
  for (const auto& keyframe : keyframes_)
    context_.builder.scene.keyframe_eyes.push_back(keyframe.second.eye);
  context_.camera_path = {
      {first, keyframes_.rbegin()->first},
      [keys = keyframes_, settings](int frame) { return camera_on_path(keys, frame, settings); }};
}

}  // namespace mpitrace
