#include "master/run/earlier_defaults.h"

#include "master/output/checkpoint_reader.h"
#include "master/output/stamp_attribute.h"
#include "master/run/picture_list.h"
#include "master/run/picture_names.h"

namespace mpitrace {
namespace {

// What the files that --resume finds tell of how the work was begun.
struct EarlierWork {
  enum class Origin : std::uint8_t { kThisRelease, kFirstRelease, kUnknown };

  Origin origin = Origin::kThisRelease;
  // These are the earlier defaults that it has, or may have if its origin is unknown.
  NamedValues settings{};
};

// Returns the values that 0.1.0 would have used, where they differ and no flag is given.
NamedValues earlier_defaults_of(const Settings& settings, bool is_tachyon, const Options& options) {
  NamedValues earlier;
  const auto add = [&](std::string_view name, auto value) {
    if (!is_assigned(options.read_options.flags, name)) earlier.emplace_back(name, name_of(value));
  };
  if (is_tachyon && settings.lights == LightFrame::kCamera) add(kLightsSetting, LightFrame::kWorld);
  if (settings.params.mip_maps == Toggle::kOn) add(kMipMapsSetting, Toggle::kOff);
  if (is_tachyon && settings.conventions.transparency == Transparency::kBoth)
    add("transparency", settings.conventions.last_transparency);
  return earlier;
}

EarlierWork work_in_checkpoint(const CheckpointHeader& saved, NamedValues earlier) {
  std::erase_if(earlier, [&](const auto& setting) {
    return value_or_default(saved.identity.settings, setting.first) != setting.second;
  });
  using enum EarlierWork::Origin;
  return {saved.identity.inputs.empty() ? kFirstRelease : kThisRelease, std::move(earlier)};
}

PictureList with_settings(SceneSummary scene, const NamedValues& settings, const Options& options) {
  for (auto& [name, value] : scene.settings) {
    const auto changed = std::ranges::find(settings, name, &NamedValues::value_type::first);
    if (changed != settings.end()) value = changed->second;
  }
  return {std::move(scene), options};
}

// The first of an animation's frames that shows its origin decides.
EarlierWork work_in_frames(const PictureList& asked, const NamedValues& earlier,
                           const Options& options) {
  if (!asked.is_animation()) return {};
  // This release may have begun the work with none of those settings, with one or with all.
  std::vector<NamedValues> choices(1);
  for (const auto& setting : earlier) choices.push_back({setting});
  if (earlier.size() > 1) choices.push_back(earlier);
  std::vector<PictureList> lists;
  lists.reserve(choices.size());
  for (const NamedValues& choice : choices)
    lists.push_back(with_settings(asked.scene(), choice, options));

  using enum EarlierWork::Origin;
  const bool has_stamps = std::ranges::any_of(asked.encoding().formats, has_stamp_in_header);
  EarlierWork work;
  for (int index = 0; index < asked.size(); ++index) {
    FrameState state = FrameState::kToRender;
    for (std::size_t i = 0; i < choices.size(); ++i) {
      state = examine_frame(lists[i].plan_of(index), asked.encoding(), asked.scene().changed);
      if (state == FrameState::kFinished) return {kThisRelease, choices[i]};
    }
    // A skipped frame whose stamp is not this render's has one of 0.1.0.
    if (is_skipped(state) && has_stamps) return {kFirstRelease, earlier};
    if (is_skipped(state)) work = {kUnknown, earlier};
  }
  return work;
}

void note_lasting_changes(const LoadedScene& loaded, const Options& options) {
  if (!loaded.scene.projected_textures.empty()) {
    print_note(options,
               "the work so far is from mpitrace 0.1.0, which left the scene's TexFunc out, and so "
               "lacks it; give --restart for an even picture");
  }
  if (loaded.has_models) {
    print_note(options,
               "the work so far is from mpitrace 0.1.0, which drew many models otherwise; give "
               "--restart if the picture comes out uneven");
  }
}

}  // namespace

bool adopt_earlier_defaults(const LoadedScene& loaded, Options& options) {
  const bool is_tachyon =
      (format_to_read(options) ? format_to_read(options) : scene_format_of(options.scene)) ==
      SceneFormat::kTachyon;
  const bool has_mip_maps = loaded.settings.params.mip_maps == Toggle::kOn;
  if (options.if_exists != IfExists::kResume || options.read_options.check ||
      !writes_only_files(options) || !(is_tachyon || has_mip_maps || loaded.has_models))
    return false;
  const PictureList pictures(summarize(loaded, options), options);
  const NamedValues earlier = earlier_defaults_of(loaded.settings, is_tachyon, options);
  const std::optional<CheckpointHeader> saved =
      read_checkpoint_header(checkpoint_path_of(options, pictures.images_of(0)));
  const EarlierWork work =
      saved ? work_in_checkpoint(*saved, earlier) : work_in_frames(pictures, earlier, options);

  if (work.origin == EarlierWork::Origin::kUnknown) {
    for (const auto& [name, value] : work.settings) {
      print_note(options, fmt::format("if the finished frames are from mpitrace 0.1.0, the rest "
                                      "need --{} {} to match them",
                                      name, value));
    }
    return false;
  }
  if (work.origin == EarlierWork::Origin::kFirstRelease) note_lasting_changes(loaded, options);
  for (const auto& [name, value] : work.settings) {
    const Setting& setting = *find_setting(name);
    options.read_options.flags.push_back({&setting, value});
    print_note(options,
               fmt::format("the work so far was done with --{0} {1}, so the run goes on that way; "
                           "--{0} {2} --restart begins again",
                           name, value, setting.show(loaded.settings)));
  }
  return !work.settings.empty();
}

}  // namespace mpitrace
