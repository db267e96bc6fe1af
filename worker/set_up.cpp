#include "worker/set_up.h"

#include "common/base/background_task.h"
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
  const SetUpGroup& group = world.group();
  // The build gets the threads of all the group's ranks here, and expects their share of the
  // picture.
  const BuildPlan plan{batch.isa,
                       batch.threads > 0
                           ? std::min(group.threads_here, batch.threads * group.ranks_here)
                           : group.threads_here,
                       1.0 * group.ranks_here / group.ranks};
  const std::span<const View> views = views_of(batch, *scene);
  if (world.size() == 1) return build_scene(std::move(scene), views, plan);
  // The other ranks sleep during the build, so it runs on a new thread that is bound to all their
  // cores. The threads that it starts inherit that binding.
  BuiltScene built;
  BackgroundTask([&] {
    if (!is_simulated()) bind_thread(group.cores_here);
    built = build_scene(std::move(scene), views, plan);
  }).finish([&] { world.while_waiting(); });
  return built;
}

std::optional<BuiltScene> share_on_node(const Batch& batch, std::shared_ptr<const Scene> scene,
                                        const NodeContext& node_context) {
  std::optional<BuiltScene> own;
  std::exception_ptr failure;
  try {
    // Only the ranks that build have a scene, and one that could not receive it has reported that.
    if (scene) own = build_for_node(batch, std::move(scene), node_context.world);
  } catch (const RankLost&) {
    throw;
  } catch (...) {
    failure = std::current_exception();
  }
  if (node_context.world.group().ranks_here > 1) {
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
  const World& world = node_context->world;
  const Node& node = world.node();
  const int threads = batch.threads > 0 && !is_simulated() ? batch.threads : node.share.threads;
  return make_threaded_renderer(batch, std::move(*built), world.rank(),
                                {rank_host_name(), threads, resolve_isa(batch.isa),
                                 world.group().ranks_here > 1 && node_context->memory.is_shared(),
                                 static_cast<int>(node.cores.size()), node.first_rank});
}

}  // namespace mpitrace
