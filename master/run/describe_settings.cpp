#include "master/run/describe_settings.h"

namespace mpitrace {

NamedValues picture_settings(const Settings& settings) {
  NamedValues named;
  for (const Setting& setting : all_settings())
    named.emplace_back(setting.name, setting.show(settings));
  return named;
}

NamedValues run_settings(const Options& options, bool master_renders) {
  const auto count_or_auto = [](int count) { return count == 0 ? "auto" : std::to_string(count); };
  return {{"isa", std::string(name_of(options.isa))},
          {"threads", count_or_auto(options.threads)},
          {"schedule", std::string(name_of(options.schedule.kind))},
          {"block-rows", count_or_auto(options.schedule.block_rows)},
          {"master-renders", master_renders ? "on" : "off"},
          {"share-scene", std::string(name_of(options.sharing))},
          {"team-size", count_or_auto(options.team_size)}};
}

}  // namespace mpitrace
