#pragma once

#include <optional>
#include <string>

#include "common/formats/text/named_values.h"

namespace mpitrace {

// What a render is known by, in checkpoints and in frames' stamps. It holds nothing that is worked
// out from the inputs, so it is the same on every processor and in later releases.
struct Identity {
  // The hash of the scene's files. Empty where 0.1.0 has made the render.
  std::string inputs;
  // Those that differ from the defaults, in the order of their names.
  NamedValues settings;

  // Sixteen hexadecimal digits.
  std::string fingerprint() const;
};

// As Identity holds them. A name that is no setting has no default, and stays.
NamedValues without_defaults(NamedValues settings);

// Takes settings as Identity holds them, and gives a text such as "depth 8, not 2".
std::optional<std::string> first_difference(const NamedValues& stored, const NamedValues& asked);

}  // namespace mpitrace
