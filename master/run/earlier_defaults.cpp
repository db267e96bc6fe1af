#include "master/run/earlier_defaults.h"

#include "master/output/checkpoint_reader.h"
#include "master/output/stamp_attribute.h"
#include "master/run/picture_list.h"
#include "master/run/picture_names.h"

namespace mpitrace {
namespace {

// Returns whether the first of the animation's frames that shows its origin has fixed lights.
bool has_frames_with_fixed_lights(const PictureList& asked_pictures, const Options& options) {
  SceneSummary fixed = asked_pictures.scene();
  for (auto& [name, value] : fixed.settings) {
    if (name == kLightsSetting) value = name_of(LightFrame::kWorld);
  }
  const PictureList fixed_pictures(fixed, options);

  const Encoding& encoding = fixed_pictures.encoding();
  const bool has_stamps = std::ranges::any_of(encoding.formats, has_stamp_in_header);
  for (int index = 0; index < asked_pictures.size(); ++index) {
    const auto state_in = [&](const PictureList& pictures) {
      return examine_frame(pictures.plan_of(index), encoding, fixed.changed);
    };
    if (state_in(asked_pictures) == FrameState::kFinished) return false;
    // A skipped frame whose stamp is not this render's has one of 0.1.0.
    const FrameState state = state_in(fixed_pictures);
    if (state == FrameState::kFinished || (has_stamps && is_skipped(state))) return true;
  }
  return false;
}

}  // namespace

bool adopt_earlier_defaults(const LoadedScene& loaded, Options& options) {
  if (options.if_exists != IfExists::kResume || options.read_options.check ||
      !writes_only_files(options) ||
      (format_to_read(options) ? format_to_read(options) : scene_format_of(options.scene)) !=
          SceneFormat::kTachyon)
    return false;
  const PictureList pictures(summarize(loaded, options), options);
  const std::optional<CheckpointHeader> saved =
      read_checkpoint_header(checkpoint_path_of(options, pictures.images_of(0)));
  if (saved && saved->identity.inputs.empty() && !loaded.scene.projected_textures.empty()) {
    print_note(options,
               "the checkpoint is from mpitrace 0.1.0, which left the scene's TexFunc out, "
               "so its rows will lack it; give --restart for an even picture");
  }

  std::vector<Assignment>& flags = options.read_options.flags;
  const std::size_t count_before = flags.size();
  const auto adopt = [&](std::string_view name, std::string_view value) {
    const Setting& setting = *find_setting(name);
    if (is_assigned(flags, name)) return;
    flags.push_back({&setting, std::string(value)});
    print_note(options,
               fmt::format("the work so far was done with --{0} {1}, so the run goes on that way; "
                           "--{0} {2} --restart begins again",
                           name, value, setting.show(loaded.settings)));
  };
  const auto was_saved = [&](std::string_view name, auto value) {
    return saved && value_or_default(saved->identity.settings, std::string(name)) == name_of(value);
  };
  if (loaded.settings.lights == LightFrame::kCamera &&
      (saved ? was_saved(kLightsSetting, LightFrame::kWorld)
             : has_frames_with_fixed_lights(pictures, options)))
    adopt(kLightsSetting, name_of(LightFrame::kWorld));
  for (const Transparency mode : {Transparency::kVmd, Transparency::kRaster3d}) {
    if (loaded.settings.conventions.transparency == Transparency::kBoth &&
        was_saved("transparency", mode))
      adopt("transparency", name_of(mode));
  }
  return flags.size() > count_before;
}

}  // namespace mpitrace
