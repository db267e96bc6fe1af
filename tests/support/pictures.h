#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string_view>

#include "common/base/isa.h"
#include "common/base/ray_counts.h"
#include "common/scene/scene.h"

namespace mpitrace {

struct Rendering {
  PixelRows pixels;
  RayCounts rays;

  Vec3 at(int x, int y) const;
  // Of a picture with odd sides.
  Vec3 middle() const { return at(pixels.width / 2, pixels.rows.count / 2); }
  int count(const std::function<bool(int x, int y)>& holds) const;
  int size() const { return pixels.width * pixels.rows.count; }
};

// From the first camera, on one thread. `share` is the BuildPlan's.
Rendering render_picture(const Scene& scene, Isa isa = Isa::kAuto, double share = 1);
Rendering render_picture(std::string_view text, std::string_view extension = ".rt");

// Those that this processor has.
std::vector<Isa> available_isas();

// The pixels in which any channel differs by more than `tolerance`.
int count_differences(const Rendering& a, const Rendering& b, double tolerance = 0);

testing::AssertionResult is_near(Vec3 actual, Vec3 expected, double tolerance = 2e-5);

constexpr Vec3 grey(double value) { return {value, value, value}; }

}  // namespace mpitrace
