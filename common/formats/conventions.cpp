#include "common/formats/conventions.h"

#include "common/formats/settings/setting_group.h"

namespace mpitrace {

namespace {

template <auto kMember>
constexpr auto kConvention = kField<&Settings::conventions, kMember>;

}  // namespace

std::vector<Setting> convention_settings() {
  constexpr SettingGroup kRt{"Conventions of .rt files", "rt"};
  constexpr SettingGroup kTachyon{"Tachyon's .dat files", "dat"};
  // These settings share the heading, but apply to every format.
  constexpr SettingGroup kFromTachyon{kTachyon.heading};
  return {
      kRt.choice("fov-axis", kConvention<&Conventions::fov_axis>,
                 "What the field of view spans (default horizontal)"),
      kRt.choice("handedness", kConvention<&Conventions::handedness>,
                 "left has +x on the right when looking along +z (default left)"),
      kRt.choice("cylinder-origin", kConvention<&Conventions::cylinder_origin>,
                 "A cylinder's point (auto: base if the first camera is c, centre if C)"),
      kRt.choice("cylinder-caps", kConvention<&Conventions::cylinder_caps>,
                 "A cylinder's ends (auto: off if the first camera is c, on if C)"),
      kRt.choice("cone-origin", kConvention<&Conventions::cone_origin>,
                 "A cone's point (default apex)"),

      kTachyon.choice("transparency", kConvention<&Conventions::transparency>,
                      "How opacity is shaded (default: the file's, or plain)"),
      kFromTachyon.count("max-surfaces", kParam<&RenderParams::max_translucent_surfaces>, 0,
                         kAnyCount, "Transparent surfaces shown along a ray (default: no limit)"),
      kTachyon.choice("shadow-filter", kConvention<&Conventions::shadow_filter>,
                      "Whether transparent surfaces dim the light (default on)"),
      kFromTachyon.choice("planar-fog", kParam<&RenderParams::fog, &Fog::planar>,
                          "Fog by depth, as in VMD's window, and not by distance"),
      kTachyon.amount("light-scale", kConvention<&Conventions::light_scale>,
                      "Multiplies the lights (default: the file's, or 1)"),
      kTachyon.choice("shader-mode", kConvention<&Conventions::shader_mode>,
                      "medium has no shadows, low no lights, lowest no colours (auto: the file's)"),
      kTachyon.choice("normal-fixup", kConvention<&Conventions::normal_fixup>,
                      "For normals that disagree with a triangle's winding (default off)"),
  };
}

}  // namespace mpitrace
