#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/support/scenes.h"

namespace mpitrace {

// Checks that a message of that kind, such as "error", points at that line and contains `cause`.
// The read must have failed if the kind is "error", and must have succeeded otherwise.
inline testing::AssertionResult says(const SceneRead& read, int line, std::string_view kind,
                                     std::string_view cause) {
  std::istringstream messages(read.messages);
  for (std::string message; std::getline(messages, message);) {
    const auto has = [&](std::string_view part) { return message.find(part) != std::string::npos; };
    const std::size_t colon = message.find(':');
    const bool at_line =
        colon != std::string::npos && message.substr(colon).starts_with(fmt::format(":{}:", line));
    if (at_line && has(fmt::format(": {}: ", kind)) && has(cause)) {
      if (read.failed == (kind == "error")) return testing::AssertionSuccess();
    }
  }
  return testing::AssertionFailure() << "the messages were:\n" << read.messages;
}

}  // namespace mpitrace
