#include "common/base/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <memory>
#include <new>

namespace mpitrace {
namespace {

void advise_whole_pages(std::span<const std::byte> bytes, int advice) {
  static const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* first = const_cast<std::byte*>(bytes.data());
  std::size_t size = bytes.size();
  if (std::align(page, page, first, size) != nullptr) madvise(first, size / page * page, advice);
}

}  // namespace

void* allocate_pages(std::size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  // Huge pages save page faults and TLB misses. A smaller array would waste much of its last one.
  constexpr std::size_t kMinBytesForHugePages = std::size_t{8} << 20U;
  if (bytes >= kMinBytesForHugePages) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void free_pages(void* memory, std::size_t bytes) { munmap(memory, bytes); }

void populate_pages([[maybe_unused]] std::span<const std::byte> bytes) {
#ifdef MADV_POPULATE_WRITE
  advise_whole_pages(bytes, MADV_POPULATE_WRITE);
#endif
}

void release_pages(std::span<const std::byte> bytes) { advise_whole_pages(bytes, MADV_DONTNEED); }

}  // namespace mpitrace
