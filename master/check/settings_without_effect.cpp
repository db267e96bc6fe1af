#include "master/check/settings_without_effect.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/formats/text/words.h"
#include "master/output/video.h"

namespace mpitrace {
namespace {

bool has_normals(const ShapeBlock& block) { return !block.indexed.normal_sets[0].empty(); }

// These are clauses such as "the scene has no fog". A setting with none has its effect.
using Reasons = std::vector<std::string>;
// The key is a setting's name.
using ReasonsBySetting = std::map<std::string_view, Reasons>;

constexpr const char* kFlatReason = "the picture has only flat colours";

Reasons unless(bool holds, std::string reason) {
  return holds ? Reasons{} : Reasons{std::move(reason)};
}

Reasons operator+(Reasons a, const Reasons& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

bool any_material(const Scene& scene, const auto& property) {
  return std::ranges::any_of(scene.materials, property);
}

Reasons unless_whitted(const RenderParams& params) {
  return unless(params.renderer == Renderer::kWhitted,
                params.renderer == Renderer::kFlat
                    ? kFlatReason
                    : fmt::format("the renderer is {}", name_of(params.renderer)));
}

Reasons unless_shadowed(const RenderParams& params, bool as_tachyon) {
  return unless_whitted(params) + unless(params.shadows == Toggle::kOn,
                                         fmt::format("shadows are off (give {})",
                                                     as_tachyon ? "-fullshade" : "--shadows on"));
}

ReasonsBySetting sampling_reasons(const Scene& scene, bool as_tachyon) {
  const RenderParams& params = scene.params;
  const Occlusion& occlusion = params.occlusion;
  const bool has_sky = occlusion.sky != Rgb{};
  Reasons occluding = unless_shadowed(params, as_tachyon);
  // Tachyon's mode has dropped the sky light if shadows are off, so that is then the only reason.
  if (!as_tachyon || occluding.empty()) {
    const auto has_ambient = [&](const Material& each) {
      return params.ambient * each.ambient != Rgb{};
    };
    const auto has_diffuse = [](const Material& each) { return each.diffuse > 0; };
    occluding = occluding +
                unless(occlusion.rays > 0, "there are no occlusion rays (give --ao-samples 16)") +
                (has_sky ? unless(any_material(scene, has_diffuse), "no surface is diffuse")
                         : unless(any_material(scene, has_ambient),
                                  "no surface has ambient light to dim (give --sky-light 0.8)"));
  }
  const bool has_soft_light = std::ranges::any_of(scene.lights, &Light::has_area);
  const bool is_jittered = params.sampling.samples > 1;
  const bool is_random =
      is_jittered || (occlusion.rays > 0 && unless_shadowed(params, as_tachyon).empty()) ||
      has_soft_light || (params.samples() > 1 && scene.views[0].camera.has_lens());
  return {
      {"ao-samples", occluding},
      {"ao-distance", occluding},
      {"sky-light", occluding},
      {"light-samples", unless(has_soft_light, "no light is soft")},
      {"samples", unless(params.samples_across == 1, "--antialias replaces it")},
      {"antialias", unless(!is_jittered, "--samples replaces it")},
      {"adaptive", unless(is_jittered, "a pixel has no random samples (give --samples 64)")},
      {"seed", unless(is_random, "nothing is sampled at random (give --samples 16)")},
  };
}

ReasonsBySetting shading_reasons(const Scene& scene, bool as_tachyon) {
  const RenderParams& params = scene.params;
  const auto is_translucent = [](const Material& each) { return each.extended.opacity < 1; };
  const auto has_highlight = [](const Material& each) {
    return each.specular != Rgb{} || each.extended.has(kRoughnessMap);
  };
  const auto has_bounce = [&](const Material& each) {
    return each.reflect > 0 || each.transmit > 0 || each.extended.fresnel > 0 ||
           is_translucent(each) || each.extended.metallic > 0 || each.extended.has(kAlphaMap);
  };
  const Reasons whitted = unless_whitted(params);
  const Reasons shaded = unless(params.renderer != Renderer::kFlat, kFlatReason);
  const Reasons lit = shaded + unless(!scene.lights.empty(), "the scene has no light");
  const Reasons translucent =
      whitted + unless(any_material(scene, is_translucent), "no surface has an opacity under 1");
  return {
      {"shadows", whitted},
      {"depth",
       whitted + unless(any_material(scene, has_bounce), "no surface reflects or is transparent")},
      {"zbuffer-sort",
       unless(params.renderer == Renderer::kZbuffer, "it needs --renderer zbuffer")},
      {"highlights",
       lit + unless(any_material(scene, has_highlight), "no surface has a highlight")},
      {kLightsSetting,
       unless(scene.views[0].is_frame(), "the camera does not move (give --turntable N)")},
      {"light-scale", lit},
      {"transparency", translucent},
      {"max-surfaces", translucent},
      {"shadow-filter", translucent.empty() ? unless_shadowed(params, as_tachyon) : translucent},
      {"saturate", shaded},
      {kMipMapsSetting,
       unless(!scene.image_maps.empty(), "no surface has an image of a .rt file or a model")},
      {"planar-fog", shaded + unless(params.fog.kind != Fog::Kind::kNone, "the scene has no fog")},
      {"normal-fixup",
       shaded + unless(std::ranges::any_of(scene.blocks, has_normals), "no triangle has normals")},
  };
}

// Returns whether the value only asks for a feature not to be used.
bool turns_off(const Assignment& assignment) {
  const std::string value = assignment.setting->show(settings_of({assignment}));
  return value == "off" || value == "0" ||
         (value == "0,0,0" && assignment.setting->name == "sky-light");
}

// Returns what an assignment does even where it misses its purpose, worded to follow "no effect".
std::string_view side_effect_of(const Assignment& assignment, const ReadContext& context) {
  const RenderParams& params = context.builder.scene.params;
  if (params.renderer == Renderer::kFlat) return {};
  // Without shadows nothing blocks the sky, but it still shines.
  if (assignment.setting->name == "sky-light" && params.occlusion.rays > 0 &&
      !unless_shadowed(params, false).empty())
    return " but to brighten evenly";
  if (assignment.alias == "-auto_skylight" && context.format == name_of(SceneFormat::kTachyon))
    return " but to dim the lights";
  return {};
}

void note_picture_settings(ReadContext& context) {
  std::vector<Assignment> given = context.assignments;
  given.insert(given.end(), context.options.flags.begin(), context.options.flags.end());
  const Scene& scene = context.builder.scene;
  ReasonsBySetting reasons = sampling_reasons(scene, context.options.as_tachyon);
  reasons.merge(shading_reasons(scene, context.options.as_tachyon));
  reasons["pivot"] = unless(context.settings.turntable > 0, "it needs --turntable N");

  for (const Setting& setting : all_settings()) {
    if (setting.group == kLooksGroup)
      reasons[setting.name] =
          unless(!context.particle_sources.empty(), "the scene has no particles");
    if (setting.group == kFramingGroup)
      reasons[setting.name] =
          unless(context.is_lone_file,
                 "it applies only where a model or a particle file is given as the scene");
  }

  // Of a setting's assignments only the last counts, and a flag of Tachyon's may make several.
  std::set<std::string> noted;
  std::ranges::reverse(given);
  for (const Assignment& each : given) {
    const Setting& setting = *each.setting;
    const auto entry = reasons.extract(setting.name);
    if (!entry || entry.mapped().empty() || !setting.applies_to(context.format) ||
        turns_off(each) || !noted.insert(each.flag()).second)
      continue;
    context.diagnostics.note(fmt::format("{} has no effect{}: {}", each.flag(),
                                         side_effect_of(each, context),
                                         fmt::join(entry.mapped(), ", and ")));
  }
}

// As with any flag the last counts, but these look as if they would add up.
void note_repeated_lists(ReadContext& context) {
  for (const auto& [name, joint] :
       {std::pair{"select", "'and'"}, {"colours", "commas"}, {"radius", "commas"}}) {
    std::set<std::string> values;
    for (const Assignment& each : context.options.flags) {
      if (each.setting->name == name) values.insert(each.value);
    }
    if (values.size() > 1) {
      context.diagnostics.note(
          fmt::format("only the last --{} counts; to use several, join them with {}", name, joint));
    }
  }
}

// Only flags count here, since a scene's `set` lines serve whatever outputs a run may have.
void note_output_settings(ReadContext& context, const Options& options) {
  const std::vector<ImagePath> images = images_to_write(options);
  const bool in_movie = options.movie_frame.has_value();
  const Settings asked = settings_of(context.options.flags);
  const auto note_files = [&](bool is_asked, std::string_view flag, const auto& lacks,
                              std::string_view reason) {
    std::vector<std::string> names;
    for (const ImagePath& image : images) {
      if (lacks(traits_of(image.format))) names.push_back(printable(image.path.string()));
    }
    if (is_asked && !names.empty())
      context.diagnostics.note(
          fmt::format("{} has no effect on {}: {}", flag, fmt::join(names, " and "), reason));
  };
  const auto any_file = [&](const auto& holds) {
    return std::ranges::any_of(images, [&](const ImagePath& image) { return holds(image.format); });
  };
  const auto every_file = [](FormatTraits /*traits*/) { return true; };
  // Beside a file that has 16 bits or a gamma, an EXR file is not expected to.
  const bool has_levels =
      any_file([](ImageFormat format) { return traits_of(format).is_quantized; });
  note_files(
      asked.encoding.bits == BitDepth::k16, "--bits",
      [&](FormatTraits traits) {
        return !traits.has_16_bits && (traits.is_quantized || !has_levels);
      },
      "only PNG, TIFF and PPM have 16 bits");
  note_files(
      asked.encoding.dpi > 0, "--dpi", [](FormatTraits traits) { return !traits.has_dpi; },
      "only PNG, TIFF, JPEG, BMP and EXR hold a density");
  if (has_only_a_video(options) && (asked.encoding.dpi > 0 || asked.encoding.bits == BitDepth::k16))
    context.diagnostics.note("--dpi and --bits have no effect on a video");
  for (const ImagePath& image : images) {
    const std::string name = printable(image.path.string());
    if (asked.params.channels.has(Aov::kAlpha) && !traits_of(image.format).has_alpha)
      context.diagnostics.note(
          fmt::format("--alpha makes the background black in {}, which cannot hold alpha", name));
    if (image.numbering != Numbering::kHashes) continue;
    const bool has_frames = in_movie || context.builder.scene.views[0].is_frame();
    if (has_frames && has_printf_number(image.path))
      context.diagnostics.note(
          fmt::format("the % in {} is only text; #### stands for the frame's number", name));
    if (!in_movie && is_named_after_scene(image))
      context.diagnostics.note(fmt::format(
          "the {{name}} in {} is only text, since there is one scene and no pattern", name));
    if (!has_frames && name.find("##") != std::string::npos && asks_for_number(image) &&
        image.path != frames_of_video(options.video).path)
      context.diagnostics.note(
          fmt::format("the #s in {} are only text, since a still has no number", name));
  }
  // The gamma also decides how the colours of images and models are linearised.
  const bool has_images = context.has_models || (context.format != name_of(SceneFormat::kTachyon) &&
                                                 !context.builder.scene.textures.empty());
  note_files(!asked.encoding.gamma.is_linear() && !has_levels && !has_images, "--gamma", every_file,
             "EXR and .ap hold the tracer's values");
  const bool has_exr = any_file([](ImageFormat format) { return format == ImageFormat::kExr; });
  for (const std::string_view name : {"exr-type", "exr-compression"})
    note_files(is_assigned(context.options.flags, name) && !has_exr, fmt::format("--{}", name),
               every_file, "it is for EXR");
}

}  // namespace

void note_settings_without_effect(ReadContext& context, const Options& options) {
  note_picture_settings(context);
  note_repeated_lists(context);
  if (options.read_options.memory_bytes > 0 && context.particle_sources.empty())
    context.diagnostics.note("--memory has no effect: it bounds particles, and the scene has none");
  if (!options.read_options.check) return note_output_settings(context, options);
  if (!options.preview.empty())
    context.diagnostics.note(
        "--preview has no effect with --check; give a checkpoint in place of the scene");
}

}  // namespace mpitrace
