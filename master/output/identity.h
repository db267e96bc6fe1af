#pragma once

#include <optional>
#include <string>

#include "common/formats/text/named_values.h"

namespace mpitrace {

// What identifies a render in checkpoints and in frames' stamps. It holds no value that is computed
// from the parsed scene, so it is the same on every processor and in later releases.
struct Identity {
  // The hash of the scene's files. It is empty in a checkpoint of release 0.1.0.
  std::string inputs;
  // The settings that differ from their defaults, sorted by name.
  NamedValues settings;

  // Returns the hash of both members, as sixteen hexadecimal digits.
  std::string fingerprint() const;
  bool operator==(const Identity&) const = default;
};

// Returns the settings as Identity holds them: sorted, and without those at their defaults. An
// unknown name has no default, and is kept.
NamedValues without_defaults(NamedValues settings);

// Returns a setting's value in a result of without_defaults().
std::string value_or_default(const NamedValues& settings, const std::string& name);

// Compares two results of without_defaults(). Returns a text such as "depth 8, not 2", or nothing
// if they agree.
std::optional<std::string> first_difference(const NamedValues& stored, const NamedValues& asked);

}  // namespace mpitrace
