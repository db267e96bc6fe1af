#include "common/formats/rt/particles.h"

#include "common/formats/particles/load_particles.h"

namespace mpitrace {

bool RtParticles::read_look(const Pair& pair, RtLine& line, Line& into) {
  std::string name = lower_case(pair.key);
  std::ranges::replace(name, '_', '-');
  const Setting* const setting = find_setting(name);
  if (setting == nullptr || setting->group != kLooksGroup) return false;
  if (pair.value.starts_with('"') && (pair.value.size() < 2 || !pair.value.ends_with('"')))
    throw SyntaxError(pair.value, "the quote is never closed");
  try {
    into.looks.push_back(checked_assignment(
        *setting, name == kTrajectorySetting ? line.path_in(pair.value, "the trajectory").string()
                                             : std::string(pair.value)));
  } catch (const InputError& error) {
    throw SyntaxError(pair.value, fmt::format("{} {}", name, error.what()));
  }
  return true;
}

void RtParticles::particles(RtLine& line) {
  const SourceSpan path = line.take();
  // Another program may use the keyword otherwise, and release 0.1.0 skipped such lines.
  if (context_.options.skip_unknown &&
      (path.empty() || !context_.sources.exists(line.path_in(path, "the particle file")))) {
    while (!line.take().empty()) continue;
    return context_.diagnostics.warn(line.keyword(), "the line names no file, and is skipped");
  }
  Line read{RtPlacement(line), path, {line.path_in(path, "the particle file")}};
  std::optional<ParticleFormat> format = particle_format_by_name(read.file.path);
  while (!line.peek().empty()) {
    const SourceSpan field = line.take();
    const std::optional<Pair> pair = pair_in(field);
    if (pair && pair->has_key("format")) {
      format = find_named<ParticleFormat>(pair->value);
      if (!format)
        throw_expected(pair->value, "the format", "one of " + joined(kNames<ParticleFormat>, ", "));
    } else if (!pair && (equal_ignoring_case(field, "and") || equal_ignoring_case(field, "or"))) {
      throw SyntaxError(field, "put a selection that has spaces within double quotes");
    } else if (!pair || !(read.placement.read_pair(field) || read_look(*pair, line, read) ||
                          read.pairs.read(field, line))) {
      line.ignore(field);
    }
  }
  if (!format) {
    throw SyntaxError(path,
                      fmt::format("cannot tell the file's format; give format= with one of {}",
                                  joined(kNames<ParticleFormat>, ", ")));
  }
  read.file.format = *format;
  if (read.placement.scale == 0) return context_.builder.skip_empty({{}, line.keyword()});
  if (lines_.size() == kMaxParticlesLines)
    throw LimitError(line.keyword(), "the number of particles lines", kMaxParticlesLines);
  lines_.push_back(std::move(read));
}

Looks RtParticles::looks_of(const Line& line) const {
  Settings settings = context_.settings;
  for (const std::vector<Assignment>* list : {&line.looks, &context_.options.flags}) {
    for (const Assignment& each : *list) each.setting->apply(settings, each.value);
  }
  return settings.looks;
}

void RtParticles::finish() {
  if (context_.diagnostics.has_errors()) return;
  std::map<std::tuple<std::filesystem::path, ParticleFormat, std::string>, std::size_t> numbers;
  std::vector<std::vector<const Line*>> groups;
  for (const Line& line : lines_) {
    const auto [entry, is_new] = numbers.try_emplace(
        {line.file.path, line.file.format, flags_for(looks_of(line), true)}, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(&line);
  }
  const Conventions& conventions = context_.settings.conventions;
  for (const std::vector<const Line*>& group : groups) {
    const Looks looks = looks_of(*group[0]);
    LoadedParticles particles =
        load_particles({group[0]->file.path, group[0]->file.format, looks.trajectory}, looks,
                       context_, group[0]->path);
    std::vector<InstanceDeclaration> instances;
    for (const Line* line : group) {
      const RtPlacement& placement = line->placement;
      placement.check_size(particles.first_box, conventions);
      const std::uint32_t material =
          context_.builder.add_material(materials_.applied(line->pairs, {}));
      instances.push_back(
          {{placement.to_world(particles.first_box, conventions), 0, 0, material, placement.colour},
           placement.place});
    }
    add_particles(std::move(particles), std::move(instances), 0, context_);
  }
}

}  // namespace mpitrace
