#include "common/mpi/node_memory.h"

#include <array>
#include <atomic>
#include <cstdlib>
#include <filesystem>

#include "common/base/uninitialized_vector.h"
#include "common/mpi/calls.h"

namespace mpitrace {
namespace {

// If the window is too large, Open MPI's call hangs on some ranks, so the free space is checked
// first. A node's teams may all see the same space as free, so each keeps to its ranks' share.
bool has_room_for_window(std::size_t size, const World& world) {
  const char* folder = std::getenv("OMPI_MCA_osc_sm_backing_directory");
  std::error_code error;
  const auto space = std::filesystem::space(folder != nullptr ? folder : "/dev/shm", error);
  const std::uintmax_t share = space.capacity / world.node().ranks * world.group().ranks_here;
  return !error && std::min(space.available, share) > size + size / 4;
}

}  // namespace

struct NodeMemory::Storage {
  MPI_Win window = MPI_WIN_NULL;
  std::span<std::byte> in_window;
  std::shared_ptr<UninitializedVector<std::byte>> copy;
};

NodeMemory::NodeMemory(const World& world) : world_(world), storage_(std::make_unique<Storage>()) {}
NodeMemory::~NodeMemory() = default;

bool NodeMemory::is_shared() const { return storage_->window != MPI_WIN_NULL; }

void NodeMemory::close() {
  storage_->copy.reset();
  storage_->in_window = {};
  const std::scoped_lock lock(world_.mpi().mutex);
  if (is_shared()) MPI_Win_free(&storage_->window);
}

bool NodeMemory::all_agree(bool mine) const {
  return maxima_of<1>(world_, world_.mpi().node, {mine ? 0 : 1.0})[0] == 0;
}

// Returns the window's bytes, or null on all the node's ranks if any of them fails.
std::byte* NodeMemory::open_window(std::size_t size) {
  void* base = nullptr;
  MPI_Win window = MPI_WIN_NULL;
  {
    const std::scoped_lock lock(world_.mpi().mutex);
    auto bytes = static_cast<MPI_Aint>(world_.group().builds ? size + kCacheLine : 0);
    int unit = 1;
    if (MPI_Win_allocate_shared(bytes, unit, MPI_INFO_NULL, world_.mpi().node, &base, &window) !=
            MPI_SUCCESS ||
        MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN) != MPI_SUCCESS ||
        MPI_Win_shared_query(window, 0, &bytes, &unit, &base) != MPI_SUCCESS) {
      base = nullptr;
    }
  }
  if (!all_agree(base != nullptr)) return nullptr;
  storage_->window = window;
  // Every rank maps the window at the same offset within a page, so all align it alike.
  std::size_t room = size + kCacheLine;
  storage_->in_window = {static_cast<std::byte*>(std::align(kCacheLine, size, base, room)), size};
  return storage_->in_window.data();
}

std::byte* NodeMemory::allocate_copy(std::size_t size) {
  try {
    storage_->copy = std::make_shared<UninitializedVector<std::byte>>(size);
  } catch (const std::bad_alloc&) {
    storage_->copy.reset();
  }
  if (!all_agree(storage_->copy != nullptr)) throw std::bad_alloc();
  return storage_->copy->data();
}

std::span<const std::byte> NodeMemory::publish(std::size_t size, bool try_window,
                                               const std::function<bool(std::byte*)>& write) {
  const bool builds = world_.group().builds;
  MPI_Comm node = world_.mpi().node;
  // A window has some room to spare, and serves the following scenes while they fit. Pages that
  // are never written take no memory.
  const auto capacity_for = [](std::size_t bytes) { return bytes + bytes / 8; };
  const auto fits = [&] { return size <= storage_->in_window.size(); };
  std::array<double, 2> plan{};
  if (builds) {
    const bool in_window = try_window && (fits() || has_room_for_window(size, world_));
    plan = {static_cast<double>(size), in_window ? 1.0 : 0};
  }
  // Unlike a broadcast, a reduction waits for every rank. A rank that was lost during the build is
  // thus noticed here, while heartbeats flow, and not in the window's blocking calls.
  plan = maxima_of(world_, node, plan);
  size = static_cast<std::size_t>(plan[0]);
  if (size == 0) return {};

  std::byte* bytes = storage_->in_window.data();
  if (plan[1] == 0 || !fits()) {
    close();
    bytes = plan[1] != 0 ? open_window(capacity_for(size)) : nullptr;
  }
  if (bytes == nullptr) bytes = allocate_copy(size);
  const bool is_written = !builds || write(bytes);
  std::atomic_thread_fence(std::memory_order_release);
  // This is a barrier too: no rank reads before the bytes are written.
  if (!all_agree(is_written)) return {};
  std::atomic_thread_fence(std::memory_order_acquire);
  if (is_shared()) return {bytes, size};
  // The copy goes in segments, since MPI counts in `int`.
  constexpr std::size_t kSegmentBytes = std::size_t{64} << 20U;
  for (std::size_t first = 0; first < size; first += kSegmentBytes) {
    run_collective(world_, storage_->copy, [&](MPI_Request* request) {
      return MPI_Ibcast(bytes + first, static_cast<int>(std::min(kSegmentBytes, size - first)),
                        MPI_BYTE, 0, node, request);
    });
  }
  return {bytes, size};
}

}  // namespace mpitrace
