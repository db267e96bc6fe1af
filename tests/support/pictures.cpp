#include "tests/support/pictures.h"

#include "tests/support/scenes.h"
#include "worker/render/build_scene.h"
#include "worker/render/kernels.h"

namespace mpitrace {

Vec3 Rendering::at(int x, int y) const {
  const float* reds = pixels.row(y);
  const float* greens = reds + pixels.width;
  return {reds[x], greens[x], greens[pixels.width + x]};
}

int Rendering::count(const std::function<bool(int, int)>& holds) const {
  int found = 0;
  for (int i = 0; i < size(); ++i) found += holds(i % pixels.width, i / pixels.width) ? 1 : 0;
  return found;
}

namespace {

Rendering render_by_plan(const Scene& scene, const View& view, const BuildPlan& plan) {
  Rendering rendering;
  rendering.pixels.reshape(scene.window(), scene.params.channels.count());
  const BuiltScene built = build_scene(scene, view, plan);
  rendering.rays = make_tracer(built, plan.isa)->render(scene.window(), rendering.pixels, 0);
  return rendering;
}

}  // namespace

Rendering render_view(const Scene& scene, const View& view, Isa isa, double picture_fraction) {
  return render_by_plan(scene, view, {isa, 1, picture_fraction});
}

Rendering render_picture(const Scene& scene, const BuildPlan& plan) {
  return render_by_plan(scene, scene.still_view(0), plan);
}

Rendering render_picture(const Scene& scene, Isa isa, double picture_fraction) {
  return render_view(scene, scene.still_view(0), isa, picture_fraction);
}

Rendering render_picture(std::string_view text, std::string_view extension) {
  return render_picture(scene_of(text, extension));
}

void InstructionSet::SetUp() {
  // .ci/run accepts a skip with these words.
  if (!is_supported(GetParam())) GTEST_SKIP() << "this processor lacks " << name_of(GetParam());
}

int count_differences(const Rendering& a, const Rendering& b, double tolerance) {
  return a.count([&](int x, int y) { return !is_near(a.at(x, y), b.at(x, y), tolerance); });
}

testing::AssertionResult is_near(Vec3 actual, Vec3 expected, double tolerance) {
  const Vec3 gap = actual - expected;
  if (std::abs(gap.x) <= tolerance && std::abs(gap.y) <= tolerance &&
      std::abs(gap.z) <= tolerance) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << to_text(actual) << " is not " << to_text(expected);
}

}  // namespace mpitrace
