#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace mpitrace {

enum class ExitStatus : std::uint8_t {
  kSuccess = 0,
  kFailure = 1,
  kBadInput = 2,
  kStoppedEarly = 75
};

// Bad usage or a bad scene. Every other exception is a failure while running.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Why a rank gave up, in a form that can be sent to the master.
struct Failure {
  ExitStatus status = ExitStatus::kFailure;
  std::string message;
};

// Returns the exit status and the message that the user should get for an exception.
Failure describe_failure(const std::exception& error);

}  // namespace mpitrace
