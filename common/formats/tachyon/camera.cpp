#include "common/formats/tachyon/camera.h"

#include <limits>

#include "common/formats/limits.h"

namespace mpitrace {
namespace {

double nonzero_number(TachyonWords& words, std::string_view what) {
  const SourceSpan place = words.peek();
  const double value = words.number(what);
  if (std::abs(value) < 1 / kMaxMagnitude)
    throw SyntaxError(place, fmt::format("{} must not be 0", what));
  return value;
}

}  // namespace

TachyonCamera::TachyonCamera(TachyonWords& words, SourceSpan place, ReadContext& context) {
  RenderParams& params = context.settings.params;
  Vec3 eye;
  Vec3 forward{0, 0, 1};
  Vec3 up{0, 1, 0};
  while (!words.accept("End_Camera")) {
    if (words.accept("Projection")) {
      read_projection(words, context);
    } else if (words.accept("Antialiasing")) {
      // Tachyon counts the samples beyond a pixel's first.
      params.sampling.samples = 1 + std::max(0, words.integer("Antialiasing", -1, kMaxSamples - 1));
    } else if (words.accept("RayDepth")) {
      params.depth =
          std::clamp(words.integer("RayDepth", 0, std::numeric_limits<int>::max()), 1, kMaxDepth);
    } else if (words.accept("Center")) {
      eye = words.vector("Center");
    } else if (words.accept("ViewDir")) {
      forward = words.vector("ViewDir");
    } else if (words.accept("UpDir")) {
      up = words.vector("UpDir");
    } else if (!read_optics(words)) {
      throw_expected(words.peek(), "the next word", "a part of the camera, or End_Camera");
    }
  }
  basis_ = look_at({}, forward, up, place);
  basis_.eye = eye;
  // Tachyon's space is left-handed.
  basis_.right = -basis_.right;
  context.up = unit(up);
}

void TachyonCamera::read_projection(TachyonWords& words, ReadContext& context) {
  const SourceSpan word = words.peek();
  if (words.accept("Perspective_DoF")) {
    projection_ = Projection::kWithLens;
  } else if (words.accept("Orthographic")) {
    projection_ = Projection::kOrthographic;
  } else if (!words.accept("Perspective")) {
    if (word.empty() || looks_numeric(word))
      throw_expected(word, "the projection", "Perspective, Perspective_DoF or Orthographic");
    context.report_unsupported(words.next(), "the projection " + in_quotes(word),
                               "the camera is a perspective one");
  }
}

bool TachyonCamera::read_optics(TachyonWords& words) {
  const SourceSpan place = words.peek();
  if (words.accept("Zoom")) {
    zoom_ = nonzero_number(words, "Zoom");
  } else if (words.accept("AspectRatio")) {
    aspect_ratio_ = nonzero_number(words, "AspectRatio");
  } else if (words.accept("FocalLength")) {
    // Tachyon reads this value, but still focuses at distance 1.
    words.number("FocalLength");
  } else if (words.accept("FocalDist")) {
    focal_distance_ = std::abs(nonzero_number(words, "FocalDist"));
  } else if (words.accept("Aperture")) {
    aperture_ = words.number("Aperture");
  } else if (words.accept("Frustum")) {
    const std::array sides = {words.number("Frustum"), words.number("Frustum"),
                              words.number("Frustum"), words.number("Frustum")};
    if (std::min(std::abs(sides[1] - sides[0]), std::abs(sides[3] - sides[2])) < 1 / kMaxMagnitude)
      throw SyntaxError(place, "the frustum has no area");
    frustum_ = sides;
  } else {
    return false;
  }
  return true;
}

Camera TachyonCamera::camera(Resolution size) const {
  const double half_height = 0.5 / zoom_;
  const double half_width = half_height * size.width / size.height / aspect_ratio_;
  const auto [left, right, bottom, top] =
      frustum_.value_or(std::array{-half_width, half_width, -half_height, half_height});
  const double pixel_width = (right - left) / size.width;
  const double pixel_height = (top - bottom) / size.height;
  Camera camera = centred_camera(basis_, pixel_width, pixel_height, size);
  // Tachyon's ray for a pixel passes through the pixel's top right corner, not its centre. For
  // pixel (x, y), that is (left + (x + 1) pixel_width, top - y pixel_height) in the frustum.
  camera.centre_x = -left / pixel_width - 1;
  camera.centre_y = top / pixel_height;
  if (projection_ == Projection::kOrthographic)
    camera.projection = Camera::Projection::kOrthographic;
  if (projection_ != Projection::kWithLens || aperture_ <= 0) return camera;
  // The aperture is an f-number with FocalDist, and otherwise a fraction of the picture's size.
  if (focal_distance_) {
    const double radius = *focal_distance_ / (2 * std::max(aperture_, 1 / kMaxMagnitude));
    camera.lens = {basis_.right * radius, basis_.up * -radius, *focal_distance_};
  } else {
    camera.lens = {basis_.right * (aperture_ * (right - left) / 2),
                   basis_.up * (aperture_ * (bottom - top) / 2), 1, Lens::Shape::kRectangular};
  }
  return camera;
}

}  // namespace mpitrace
