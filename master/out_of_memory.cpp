// Under a tight limit, memory can run out where nothing can catch the exception, as in a library's
// static constructor. The program then ends as it does for any other lack of memory.

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "common/base/error.h"

namespace mpitrace {
namespace {

std::terminate_handler usual_handler = nullptr;

void install_handler() {
  usual_handler = std::set_terminate([] {
    if (errno != ENOMEM) usual_handler();
    std::fputs("mpitrace: error: out of memory\n", stderr);
    std::_Exit(static_cast<int>(ExitStatus::kFailure));
  });
}

// The loader calls this section's functions before it initializes any library.
[[gnu::section(".preinit_array"), gnu::used]] void (*const kInstaller)() = install_handler;

}  // namespace
}  // namespace mpitrace
