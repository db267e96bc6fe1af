#include "common/base/error.h"

#include <new>

namespace mpitrace {

Failure describe_failure(const std::exception& error) {
  if (dynamic_cast<const InputError*>(&error) != nullptr) {
    return {ExitStatus::kBadInput, error.what()};
  }
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    return {ExitStatus::kFailure, "out of memory"};
  }
  return {ExitStatus::kFailure, error.what()};
}

}  // namespace mpitrace
