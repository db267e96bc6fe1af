#include "worker/set_up.h"

#include "common/base/available_memory.h"
#include "common/base/background_task.h"
#include "common/base/process.h"
#include "worker/render/build_buffers.h"
#include "worker/render/build_scene.h"
#include "worker/render/flatten.h"
#include "worker/render/kernels.h"
#include "worker/render/open_caches.h"
#include "worker/threaded_renderer.h"

namespace mpitrace {
namespace {

// For a smaller built scene, a copy on each rank costs less than a shared-memory window does.
constexpr std::size_t kMinBytesWorthSharing = std::size_t{1} << 20U;

ViewRange views_of(const Batch& batch) { return {batch.first_view, batch.strips.frames}; }

// Builds things once for the node's ranks of a set-up group. Its calls are collective on them.
class NodeBuilder {
 public:
  NodeBuilder(const Batch& batch, const World& world) : batch_(batch), world_(world) {
    // The build gets the threads of all the group's ranks here, and expects their share of the
    // picture.
    const SetUpGroup& group = world.group();
    plan_ = {batch.isa, group.threads_for(batch.threads), 1.0 * group.ranks_here / group.ranks};
  }

  // Returns what build(plan) returns on the one rank that `builds`. If that fails, it throws there,
  // and the other ranks get nothing.
  template <class Built>
  std::optional<Built> share(bool builds, NodeMemory& memory,
                             const std::function<Built(const BuildPlan&)>& build) const {
    std::optional<Built> own;
    std::exception_ptr failure;
    const auto attempt = [&](const std::function<void()>& work) {
      try {
        on_all_cores(work);
      } catch (const RankLost&) {
        throw;
      } catch (...) {
        failure = std::current_exception();
      }
      return !failure;
    };
    if (builds) attempt([&] { own = build(plan_); });
    if (world_.group().ranks_here > 1) {
      const std::size_t size = own ? flattened_size(*own) : 0;
      const bool try_window =
          batch_.sharing == AutoToggle::kOn ||
          (batch_.sharing == AutoToggle::kAuto && size >= kMinBytesWorthSharing);
      const auto flattened = memory.publish(size, try_window, [&](std::byte* bytes) {
        return attempt([&] { flatten(std::move(*own), bytes, plan_.threads); });
      });
      if (!flattened.empty()) own = view_flattened<Built>(flattened.data());
    }
    if (failure) std::rethrow_exception(failure);
    return own;
  }

 private:
  // The other ranks sleep during the build, so it runs on a new thread that is bound to all their
  // cores. The threads that it starts inherit that binding.
  void on_all_cores(const std::function<void()>& work) const {
    if (world_.size() == 1) return work();
    BackgroundTask([&] {
      if (!is_simulated()) bind_thread(world_.group().cores_here);
      work();
    }).finish([&] { world_.while_waiting(); });
  }

  const Batch& batch_;
  const World& world_;
  BuildPlan plan_;
};

// The caches of a scene that is kept from the last batch stay as they are.
void ensure_caches(BuiltScene& built, const Batch& batch, int node_ranks, int threads) {
  const auto is_packed = [](const Brick& brick) { return !brick.packed_bricks.empty(); };
  if (built.caches.empty() && std::ranges::any_of(built.bricks, is_packed))
    open_caches(built, batch.isa, {geometry_budget(batch.memory_bytes), node_ranks, threads});
}

std::optional<BuiltScene> build_for_node(const Batch& batch, Scene* scene,
                                         std::optional<BuiltScene> built, const NodeContext& node) {
  const NodeBuilder builder(batch, node.world);
  if (batch.source == SceneSource::kBroadcast) {
    // Only the ranks that build have a scene, and one that could not receive it has reported that.
    built = builder.share<BuiltScene>(
        scene != nullptr, node.memory.scene,
        [&](const BuildPlan& plan) { return build_scene(std::move(*scene), plan); });
    if (!built) return std::nullopt;
  }
  std::optional<ViewBuffers> buffers = builder.share<ViewBuffers>(
      built && node.world.group().builds, node.memory.buffers,
      [&](const BuildPlan& plan) { return build_buffers(*built, views_of(batch), plan); });
  if (!built || !buffers) return std::nullopt;
  built->buffers = std::move(*buffers);
  return built;
}

}  // namespace

std::unique_ptr<BlockRenderer> set_up_renderer(const Batch& batch, std::unique_ptr<Scene> scene,
                                               std::unique_ptr<BlockRenderer> previous,
                                               const NodeContext* node_context) {
  std::optional<BuiltScene> built;
  if (previous && batch.source == SceneSource::kKept) {
    built = built_scene_of(*previous);
    built->buffers = {};
  }
  previous.reset();
  if (node_context == nullptr) {
    const BuildPlan plan{batch.isa, 1, 0};
    if (!built) built = build_scene(std::move(*scene), plan);
    built->buffers = build_buffers(*built, views_of(batch), plan);
    ensure_caches(*built, batch, 1, 1);
    return make_threaded_renderer(batch, std::move(*built), kMasterRank,
                                  {host_name(), 1, resolve_isa(batch.isa)});
  }
  built = build_for_node(batch, scene.get(), std::move(built), *node_context);
  if (!is_simulated()) release_free_memory();
  if (!built) return nullptr;
  const World& world = node_context->world;
  const Node& node = world.node();
  const int threads = threads_of_rank(batch.threads, node.share.threads);
  ensure_caches(*built, batch, node.ranks, threads);
  return make_threaded_renderer(
      batch, std::move(*built), world.rank(),
      {rank_host_name(), threads, resolve_isa(batch.isa),
       world.group().ranks_here > 1 &&
           (node_context->memory.scene.is_shared() || node_context->memory.buffers.is_shared()),
       static_cast<int>(node.cores.size()), node.first_rank});
}

}  // namespace mpitrace
