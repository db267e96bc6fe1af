#include "worker/set_up.h"

#include <future>

#include "common/base/process.h"
#include "worker/render/build_stage.h"
#include "worker/render/kernels.h"
#include "worker/render/stage_image.h"
#include "worker/render/threaded_renderer.h"

namespace mpitrace {
namespace {

// Copies of a smaller stage cost less than a window does.
constexpr std::size_t kLeastBytesWorthSharing = std::size_t{1} << 20U;

Stage build_for_node(const Job& job, std::shared_ptr<const Scene> scene, const World& world) {
  const Node& node = world.node();
  const auto cores = static_cast<int>(node.cores.size());
  const BuildPlan plan{
      job.isa, std::max(1, job.threads > 0 ? std::min(cores, job.threads * node.ranks) : cores),
      1.0 * node.ranks / world.size()};
  const Camera camera = scene->cameras.at(job.camera);
  if (node.ranks == 1) return build_stage(std::move(scene), camera, plan);
  // The other ranks sleep meanwhile, so a thread may take their cores, and hand them on to its own.
  return std::async(std::launch::async,
                    [&] {
                      bind_thread(node.cores);
                      return build_stage(std::move(scene), camera, plan);
                    })
      .get();
}

std::optional<Stage> share_on_node(const Job& job, std::shared_ptr<const Scene> scene,
                                   const RankPlace& place) {
  std::optional<Stage> own;
  std::exception_ptr failure;
  try {
    // A leader that could not receive the scene has said so already.
    if (scene) own = build_for_node(job, std::move(scene), place.world);
  } catch (...) {
    failure = std::current_exception();
  }
  if (place.world.node().ranks > 1) {
    const std::size_t size = own ? stage_bytes(*own) : 0;
    const bool window = job.sharing == Switch::kOn ||
                        (job.sharing == Switch::kAuto && size >= kLeastBytesWorthSharing);
    const auto image =
        place.memory.publish(size, window, [&](std::byte* bytes) { write_stage(*own, bytes); });
    if (!image.empty()) own = view_stage(image.data());
  }
  if (failure) std::rethrow_exception(failure);
  return own;
}

}  // namespace

std::unique_ptr<BlockRenderer> set_up_renderer(const Job& job, std::shared_ptr<const Scene> scene,
                                               const RankPlace* place) {
  if (place == nullptr) {
    return make_threaded_renderer(
        job, build_stage(*scene, scene->cameras.at(job.camera), {job.isa, 1, 0}), kMasterRank,
        {host_name(), 1, resolve_isa(job.isa)});
  }
  std::optional<Stage> stage = share_on_node(job, std::move(scene), *place);
  release_free_memory();
  if (!stage) return nullptr;
  const int threads =
      job.threads > 0 && !is_simulated() ? job.threads : place->world.node().share.threads;
  return make_threaded_renderer(
      job, std::move(*stage), place->world.rank(),
      {host_name(), threads, resolve_isa(job.isa), place->memory.is_shared(),
       static_cast<int>(place->world.node().cores.size())});
}

}  // namespace mpitrace
