#include "common/base/error.h"

#include <new>
#include <system_error>

namespace mpitrace {

Failure describe_failure(const std::exception& error) {
  if (dynamic_cast<const InputError*>(&error) != nullptr) {
    return {ExitStatus::kBadInput, error.what()};
  }
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    return {ExitStatus::kFailure, "out of memory"};
  }
  // Starting a thread throws EAGAIN when the system has no room for it.
  if (const auto* os_error = dynamic_cast<const std::system_error*>(&error);
      os_error != nullptr && os_error->code() == std::errc::resource_unavailable_try_again) {
    return {ExitStatus::kFailure,
            "cannot start a thread; give fewer --threads, or raise the limits on memory and "
            "processes"};
  }
  return {ExitStatus::kFailure, error.what()};
}

void throw_failure(const Failure& failure) {
  if (failure.status == ExitStatus::kBadInput) throw InputError(failure.message);
  throw std::runtime_error(failure.message);
}

}  // namespace mpitrace
