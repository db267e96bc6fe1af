#include "worker/threaded_renderer.h"

#include <gtest/gtest.h>

#include "common/image/strip_codec.h"
#include "tests/support/pictures.h"
#include "tests/support/random_scene.h"
#include "worker/render/build_scene.h"

namespace mpitrace {
namespace {

TEST(ThreadedRenderer, TwoRanksAssembleTheStripThatOneWouldRender) {
  const Scene scene = random_scene(1, 10, {100, 8});
  const Batch batch{.id = 3, .strips = {100, 8, 8}, .encoding = {{ImageFormat::kPpm}, {}}};
  const auto make_rank = [&](int rank) {
    return make_threaded_renderer(batch, build_scene(scene, scene.still_view(0), {}), rank,
                                  {"host", 1});
  };
  // Renders a block whose strip rank 1 assembles, and returns the part that is sent there.
  const auto render = [](BlockRenderer& renderer, const Rect& rect) {
    renderer.take(Block{rect, 0, 1, 1});
    while (renderer.work()) continue;
    EXPECT_TRUE(std::get<WorkRequest>(renderer.next_message().value().message).idle);
    RoutedMessage part = renderer.next_message().value();
    EXPECT_EQ(part.rank, 1);
    return std::get<StripPart>(std::move(part.message));
  };
  const auto assembler = make_rank(1);
  assembler->take(render(*assembler, {0, 40, {0, 8}}));
  const StripPart right = render(*make_rank(2), {40, 60, {0, 8}});

  // Parts of another batch or another attempt must not complete the strip.
  assembler->take(StripPart{2, 0, right.pixels, {}});
  assembler->take(StripPart{3, 1, right.pixels, {}});
  EXPECT_FALSE(assembler->next_message());

  assembler->take(right);
  const auto finished = std::get<FinishedStrip>(assembler->next_message().value().message);
  const Strip expected = StripCodec(batch.encoding).encode(render_picture(scene).pixels);
  EXPECT_EQ(finished.strip.chunks[0][0].bytes, expected.chunks[0][0].bytes);
}

}  // namespace
}  // namespace mpitrace
