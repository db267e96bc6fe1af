#include "tests/support/pictures.h"

#include "tests/support/scenes.h"
#include "worker/render/build_stage.h"
#include "worker/render/kernels.h"

namespace mpitrace {

Vec3 Photo::at(int x, int y) const {
  const float* reds = pixels.row(y);
  const float* greens = reds + pixels.width;
  return {reds[x], greens[x], greens[pixels.width + x]};
}

int Photo::count(const std::function<bool(int, int)>& holds) const {
  int found = 0;
  for (int i = 0; i < size(); ++i) found += holds(i % pixels.width, i / pixels.width) ? 1 : 0;
  return found;
}

Photo photograph(const Scene& scene, Isa isa, double share) {
  Photo photo;
  photo.pixels.reshape(scene.window(), scene.rules.channels.count());
  const Stage stage = build_stage(scene, scene.cameras.at(0), {isa, 1, share});
  photo.rays = make_tracer(stage, isa)->render(scene.window(), photo.pixels, 0);
  return photo;
}

Photo photograph(std::string_view text, std::string_view extension) {
  return photograph(scene_of(text, extension));
}

std::vector<Isa> available_isas() {
  std::vector<Isa> isas;
  for (std::size_t i = 1; i < kNames<Isa>.size(); ++i) {
    if (is_supported(static_cast<Isa>(i))) isas.push_back(static_cast<Isa>(i));
  }
  return isas;
}

int count_differences(const Photo& a, const Photo& b, double tolerance) {
  return a.count([&](int x, int y) { return !is_near(a.at(x, y), b.at(x, y), tolerance); });
}

testing::AssertionResult is_near(Vec3 actual, Vec3 expected, double tolerance) {
  const Vec3 gap = actual - expected;
  if (std::abs(gap.x) <= tolerance && std::abs(gap.y) <= tolerance &&
      std::abs(gap.z) <= tolerance) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << typed(actual) << " is not " << typed(expected);
}

}  // namespace mpitrace
