#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace mpitrace {

enum class ExitStatus : std::uint8_t {
  kSuccess = 0,
  kFailure = 1,
  kBadInput = 2,
  // 75 is EX_TEMPFAIL of <sysexits.h>, which tells a job script to try again.
  kStoppedEarly = 75
};

// Bad usage or a bad scene. Its exit status is kBadInput.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Why a rank gave up, in a form that can be sent to the master.
struct Failure {
  ExitStatus status = ExitStatus::kFailure;
  std::string message;
};

// Returns the exit status and the message that the user should get for an exception. All but an
// InputError give kFailure, so the master catches its StoppedEarly before this call.
Failure describe_failure(const std::exception& error);

// Throws an exception that describe_failure() turns back into the failure.
[[noreturn]] void throw_failure(const Failure& failure);

}  // namespace mpitrace
