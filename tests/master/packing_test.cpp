#include <fmt/format.h>

#include "common/base/parallel_for.h"
#include "master/cli/command_line.h"
#include "master/pack/packer.h"
#include "tests/support/pictures.h"
#include "tests/support/random.h"
#include "tests/support/scenes.h"
#include "tests/support/temp_folder.h"
#include "worker/render/build_scene.h"
#include "worker/render/kernels.h"
#include "worker/render/open_caches.h"

namespace mpitrace {
namespace {

class Packing : public testing::Test {
 protected:
  static constexpr int kParticles = 60'000;

  // The coordinates are coarse, so that some particles coincide and many tie in the sort.
  Packing() {
    Random random(18);
    std::string text = fmt::format("{}\n\n", kParticles);
    for (int i = 0; i < kParticles; ++i) {
      text += "CNOH"[i % 4];
      for (int axis = 0; axis < 3; ++axis) text += fmt::format(" {:.0f}", random.between(-40, 40));
      text += '\n';
    }
    folder_.write("a.xyz", text);
  }

  std::string pack(const std::string& threads, const std::string& memory) const {
    World world;
    world.find_node();
    const std::string path = folder_.write("a.bricks", "");
    const std::vector<std::string> arguments = {"mpitrace",  folder_ / "a.xyz", "--pack",   path,
                                                "--threads", threads,           "--memory", memory};
    pack_particles(world, parse_command_line(arguments).value().options, path,
                   [](double Phases::*) {});
    return folder_.read("a.bricks");
  }

  Scene scene_with(std::string_view file) const {
    return scene_of(fmt::format(
        "R 48 32\nA 0.3 255,255,255\nC 50,60,-110 -5,-6,11 50\nL 90,99,0 0.7\nset ao-samples 1\n"
        "pl 0,-45,0 0,1,0 99,99,99 reflect=0.5\nparticles {} radius-scale=0.3 reflect=0.3\n",
        (folder_ / file).string()));
  }

 private:
  TempFolder folder_;
};

TEST_F(Packing, GivesTheSameBytesInMemoryAndOutOfCore) {
  EXPECT_TRUE(pack("1", "1G") == pack("3", "200K"));
}

TEST_F(Packing, ChangesNoPixelOnAnyKernelNorDoesSplittingIntoBricks) {
  pack("2", "1G");
  const Rendering expected = render_picture(scene_with("a.xyz"), Isa::kScalar);
  ASSERT_GT(expected.rays.reflect, 500);
  for (const Isa isa : kCompiledIsas) {
    if (!is_supported(isa)) continue;
    EXPECT_EQ(count_differences(render_picture(scene_with("a.bricks"), isa), expected), 0);
    const BuildPlan split{.isa = isa, .max_brick_bytes = 200'000};
    EXPECT_EQ(count_differences(render_picture(scene_with("a.xyz"), split), expected), 0);
  }
}

TEST_F(Packing, ThreadsShareACacheThatIsTooSmall) {
  constexpr int kThreads = 3;
  pack("2", "1G");
  const Scene scene = scene_with("a.bricks");
  BuiltScene built = build_scene(scene, scene.still_view(0), {});
  open_caches(built, Isa::kAuto, {.node_bytes = 1U << 20U, .threads = kThreads});
  std::array<Rendering, kThreads> renderings;
  parallel_for(kThreads, kThreads, 1, [&](std::size_t i) {
    renderings[i].pixels.reshape(scene.window(), scene.params.channels.count());
    make_tracer(built, Isa::kAuto)->render(scene.window(), renderings[i].pixels, 0);
  });
  EXPECT_GT(take_brick_counts(built).evicted, 100);
  const Rendering expected = render_picture(scene_with("a.xyz"));
  for (const Rendering& each : renderings) EXPECT_EQ(count_differences(each, expected), 0);
}

}  // namespace
}  // namespace mpitrace
