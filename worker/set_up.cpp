#include "worker/set_up.h"

#include <future>

#include "common/base/process.h"
#include "worker/render/build_scene.h"
#include "worker/render/flatten.h"
#include "worker/render/kernels.h"
#include "worker/threaded_renderer.h"

namespace mpitrace {
namespace {

// For a smaller built scene, a copy on each rank costs less than a shared-memory window does.
constexpr std::size_t kMinBytesWorthSharing = std::size_t{1} << 20U;

std::span<const View> views_of(const Batch& batch, const Scene& scene) {
  return std::span(scene.views).subspan(batch.first_view, batch.strips.frames);
}

BuiltScene build_for_node(const Batch& batch, std::shared_ptr<const Scene> scene,
                          const World& world) {
  const Node& node = world.node();
  const auto cores = static_cast<int>(node.cores.size());
  // The build gets the threads of all the node's ranks, and expects their share of the picture.
  const BuildPlan plan{
      batch.isa,
      std::max(1, batch.threads > 0 ? std::min(cores, batch.threads * node.ranks) : cores),
      1.0 * node.ranks / world.size()};
  const std::span<const View> views = views_of(batch, *scene);
  if (node.ranks == 1) return build_scene(std::move(scene), views, plan);
  // The node's other ranks sleep during the build, so it runs on a new thread that is bound to all
  // their cores. The threads that it starts inherit that binding.
  return std::async(std::launch::async,
                    [&] {
                      bind_thread(node.cores);
                      return build_scene(std::move(scene), views, plan);
                    })
      .get();
}

std::optional<BuiltScene> share_on_node(const Batch& batch, std::shared_ptr<const Scene> scene,
                                        const NodeContext& node_context) {
  std::optional<BuiltScene> own;
  std::exception_ptr failure;
  try {
    // Only leaders have a scene, and one that could not receive it has reported that already.
    if (scene) own = build_for_node(batch, std::move(scene), node_context.world);
  } catch (...) {
    failure = std::current_exception();
  }
  if (node_context.world.node().ranks > 1) {
    const std::size_t size = own ? flattened_size(*own) : 0;
    const bool try_window = batch.sharing == AutoToggle::kOn ||
                            (batch.sharing == AutoToggle::kAuto && size >= kMinBytesWorthSharing);
    const auto flattened = node_context.memory.publish(
        size, try_window, [&](std::byte* bytes) { flatten(*own, bytes); });
    if (!flattened.empty()) own = view_flattened(flattened.data());
  }
  if (failure) std::rethrow_exception(failure);
  return own;
}

}  // namespace

std::unique_ptr<BlockRenderer> set_up_renderer(const Batch& batch,
                                               std::shared_ptr<const Scene> scene,
                                               const NodeContext* node_context) {
  if (node_context == nullptr) {
    return make_threaded_renderer(batch,
                                  build_scene(scene, views_of(batch, *scene), {batch.isa, 1, 0}),
                                  kMasterRank, {host_name(), 1, resolve_isa(batch.isa)});
  }
  std::optional<BuiltScene> built = share_on_node(batch, std::move(scene), *node_context);
  if (!is_simulated()) release_free_memory();
  if (!built) return nullptr;
  const int threads = batch.threads > 0 && !is_simulated()
                          ? batch.threads
                          : node_context->world.node().share.threads;
  return make_threaded_renderer(
      batch, std::move(*built), node_context->world.rank(),
      {host_name(), threads, resolve_isa(batch.isa), node_context->memory.is_shared(),
       static_cast<int>(node_context->world.node().cores.size())});
}

}  // namespace mpitrace
