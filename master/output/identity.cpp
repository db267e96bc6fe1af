#include "master/output/identity.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/hash.h"
#include "common/formats/settings/settings.h"
#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

std::optional<std::string> default_of(const std::string& name) {
  const Setting* const setting = find_setting(name);
  if (setting == nullptr) return std::nullopt;
  return setting->show(Settings{});
}

}  // namespace

std::string value_or_default(const NamedValues& settings, const std::string& name) {
  const auto found = std::ranges::find(settings, name, &NamedValues::value_type::first);
  return found != settings.end() ? found->second : default_of(name).value_or("none");
}

std::string Identity::fingerprint() const {
  RunningHash hash;
  hash.add(inputs + '\n');
  for (const auto& [name, value] : settings) hash.add(fmt::format("{} {}\n", name, value));
  return hash.hex();
}

NamedValues without_defaults(NamedValues settings) {
  std::erase_if(settings, [](const auto& each) { return default_of(each.first) == each.second; });
  std::ranges::sort(settings);
  return settings;
}

std::optional<std::string> first_difference(const NamedValues& stored, const NamedValues& asked) {
  // Other settings' defaults follow the number of samples, so that is compared first.
  const NamedValues first = {{"samples", ""}};
  for (const NamedValues* settings : {&first, &stored, &asked}) {
    for (const auto& [name, value] : *settings) {
      const std::string then = value_or_default(stored, name);
      const std::string now = value_or_default(asked, name);
      if (then != now) return printable(fmt::format("{} {}, not {}", name, then, now));
    }
  }
  return std::nullopt;
}

}  // namespace mpitrace
