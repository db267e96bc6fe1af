#include "master/run/earlier_defaults.h"

#include "master/output/checkpoint_reader.h"
#include "master/output/stamp_attribute.h"
#include "master/run/picture_list.h"
#include "master/run/picture_names.h"

namespace mpitrace {
namespace {

// Returns whether the first of the animation's frames that shows its origin has the earlier value
// of a setting.
bool has_frames_with(std::string_view setting, std::string_view earlier_value,
                     const PictureList& asked_pictures, const Options& options) {
  if (!asked_pictures.is_animation()) return false;
  SceneSummary earlier = asked_pictures.scene();
  for (auto& [name, value] : earlier.settings) {
    if (name == setting) value = earlier_value;
  }
  const PictureList earlier_pictures(earlier, options);

  const Encoding& encoding = earlier_pictures.encoding();
  const bool has_stamps = std::ranges::any_of(encoding.formats, has_stamp_in_header);
  for (int index = 0; index < asked_pictures.size(); ++index) {
    const auto state_in = [&](const PictureList& pictures) {
      return examine_frame(pictures.plan_of(index), encoding, earlier.changed);
    };
    if (state_in(asked_pictures) == FrameState::kFinished) return false;
    // A skipped frame whose stamp is not this render's has one of 0.1.0.
    const FrameState state = state_in(earlier_pictures);
    if (state == FrameState::kFinished || (has_stamps && is_skipped(state))) return true;
  }
  return false;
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
  const std::optional<CheckpointHeader> saved =
      read_checkpoint_header(checkpoint_path_of(options, pictures.images_of(0)));
  if (saved && saved->identity.inputs.empty() && !loaded.scene.projected_textures.empty()) {
    print_note(options,
               "the checkpoint is from mpitrace 0.1.0, which left the scene's TexFunc out, "
               "so its rows will lack it; give --restart for an even picture");
  }
  if (saved && saved->identity.inputs.empty() && loaded.has_models) {
    print_note(options,
               "the checkpoint is from mpitrace 0.1.0, which drew many models otherwise; "
               "give --restart if the picture comes out uneven");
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
  const auto adopt_if_used = [&](std::string_view name, auto value) {
    if (saved ? was_saved(name, value) : has_frames_with(name, name_of(value), pictures, options))
      adopt(name, name_of(value));
  };
  if (is_tachyon && loaded.settings.lights == LightFrame::kCamera)
    adopt_if_used(kLightsSetting, LightFrame::kWorld);
  if (has_mip_maps) adopt_if_used(kMipMapsSetting, Toggle::kOff);
  for (const Transparency mode : {Transparency::kVmd, Transparency::kRaster3d}) {
    if (loaded.settings.conventions.transparency == Transparency::kBoth &&
        was_saved("transparency", mode))
      adopt("transparency", name_of(mode));
  }
  return flags.size() > count_before;
}

}  // namespace mpitrace
