#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string_view>

#include "common/base/isa.h"
#include "common/base/ray_counts.h"
#include "common/scene/scene.h"
#include "worker/render/build_plan.h"

namespace mpitrace {

struct Rendering {
  PixelRows pixels;
  RayCounts rays;

  Vec3 at(int x, int y) const;
  // Returns the middle pixel of a picture with odd sides.
  Vec3 middle() const { return at(pixels.width / 2, pixels.rows.count / 2); }
  int count(const std::function<bool(int x, int y)>& holds) const;
  int size() const { return pixels.width * pixels.rows.count; }
};

// These render on one thread; render_picture() takes the first camera. `picture_fraction` is
// BuildPlan::picture_fraction.
Rendering render_view(const Scene& scene, const View& view, Isa isa = Isa::kAuto,
                      double picture_fraction = 1);
Rendering render_picture(const Scene& scene, Isa isa = Isa::kAuto, double picture_fraction = 1);
Rendering render_picture(const Scene& scene, const BuildPlan& plan);
Rendering render_picture(std::string_view text, std::string_view extension = ".rt");

#if defined(__x86_64__)
inline constexpr std::array kCompiledIsas = {Isa::kScalar, Isa::kSse4, Isa::kAvx2, Isa::kAvx512};
#elif defined(__aarch64__)
inline constexpr std::array kCompiledIsas = {Isa::kScalar, Isa::kNeon};
#else
inline constexpr std::array kCompiledIsas = {Isa::kScalar};
#endif

// A TEST_P of this fixture runs once for each kernel in the program, and is reported as skipped for
// an instruction set that the processor lacks.
class InstructionSet : public testing::TestWithParam<Isa> {
 protected:
  void SetUp() override;
};

// Counts the pixels in which any colour channel differs by more than `tolerance`.
int count_differences(const Rendering& a, const Rendering& b, double tolerance = 0);

testing::AssertionResult is_near(Vec3 actual, Vec3 expected, double tolerance = 2e-5);

constexpr Vec3 grey(double value) { return {value, value, value}; }

}  // namespace mpitrace
