#pragma once

#include <vector>

#include "common/base/ray_counts.h"
#include "worker/shade/ambient_occlusion.h"
#include "worker/shade/kernel_light.h"
#include "worker/shade/power.h"
#include "worker/shade/sampler.h"
#include "worker/shade/scene_intersector.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Computes direct lighting, from the lights and the unoccluded sky: Lambert's diffuse term, and
// a highlight. Each thread has its own.
class DirectLight {
 public:
  DirectLight(const SceneInView& built, SceneIntersector& intersector, const Sampler& sampler)
      : built_(built),
        intersector_(intersector),
        sampler_(sampler),
        occlusion_(built, intersector, sampler, shadows_) {}

  void start_view(const View& view) {
    lights_.clear();
    for (const Light& light : built_.lights)
      lights_.emplace_back(view.moves_lights() ? light.moved(view.light_motion) : light,
                           built_.space);
  }

  void gather(Tile<SurfaceHits>& hits, GroupSet groups, SampleDimension dimension,
              RayCounts& counts) {
    for (GroupSet left = groups; left != 0;)
      sums_[take_lowest_bit(left)] = {all3(0.0F), all3(0.0F)};
    for (std::uint32_t i = 0; i < lights_.size(); ++i) {
      const KernelLight& light = lights_[i];
      if (!light.has_area && !light.is_attenuated && !built_.features.transparent_shadows) {
        add_light<false>(i, {}, hits, groups, counts);
        continue;
      }
      const int samples = light.has_area ? built_.params.sampling.light_rays : 1;
      for (int sample = 0; sample < samples; ++sample) {
        add_light<true>(i,
                        {sampler_.sobol_point(dimension.child(i), sample, samples),
                         1 / static_cast<float>(samples)},
                        hits, groups, counts);
      }
    }
    if (built_.params.occlusion.rays == 0) return;
    occlusion_.gather(hits, groups, dimension.child(lights_.size()), counts,
                      [&](int group, const Float3& light) MPITRACE_INLINE_LAMBDA {
                        sums_[group].diffuse = sums_[group].diffuse + light;
                      });
  }

  // Returns a surface's colour without its reflected and refracted rays. Call gather() first.
  HWY_INLINE Float3 colour(const SurfaceHits& hits, int group) const {
    const MaterialLanes& material = hits.material;
    Float3 received = material.ambient + sums_[group].diffuse * material.diffuse;
    if (built_.params.saturate == Toggle::kOn) received = min(received, all3(1.0F));
    return hits.colour * (received + all3(material.emit)) + material.emission +
           material.specular * sums_[group].highlight;
  }

 private:
  struct Sums {
    Float3 diffuse;
    Float3 highlight;
  };

  // One sample of a light. The weights of a light's samples sum to 1.
  struct LightSample {
    Sampler::SobolPoint sobol;
    float weight;
  };

  // Raises the origins of the rays that graze a smooth triangle, and returns whether any do.
  // Steeper rays clear the mesh anyway, and would only lose the shadows of what lies on it.
  HWY_INLINE static bool lift(const SurfaceHits& hits, const Float3& direction, Mask lit,
                              Float3& origin) {
    constexpr float kFullBelow = 0.1F;
    constexpr float kNoneAbove = 0.25F;
    const Float margin = kNoneAbove - dot(hits.face_normal, direction);
    const Mask grazing = lit & (margin > 0.0F) & (hits.bulge > 0.0F);
    if (!any(grazing)) return false;
    const Float share = min(margin * (1 / (kNoneAbove - kFullBelow)), 1.0F);
    origin = select(grazing, origin + hits.face_normal * (hits.bulge * share), origin);
    return true;
  }

  // Without kAttenuated, the light has no area, `sample` is unused, and either all of the light
  // arrives or none does.
  template <bool kAttenuated>
  void add_light(std::uint32_t number, const LightSample& sample, const Tile<SurfaceHits>& tile,
                 GroupSet groups, RayCounts& counts) {
    const KernelLight& light = lights_[number];
    GroupSet facing = 0;
    GroupSet tested = 0;
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const SurfaceHits& hits = tile[group];
      Float3 origin = hits.front;
      KernelLight::Path path;
      const auto find_path = [&]() MPITRACE_INLINE_LAMBDA {
        path = kAttenuated && light.has_area
                   ? light.path_from(origin, sampler_.point(sample.sobol, group))
                   : light.path_from(origin);
        return hits.lanes & (dot(hits.normal, path.direction) > 0.0F) & (path.t_max > 0.0F);
      };
      Mask lit = find_path();
      if (built_.features.lifted_shadows && lift(hits, path.direction, lit, origin))
        lit = find_path();
      if constexpr (kAttenuated) {
        shadows_.transmittance[group] = all3(1.0F);
        attenuations_[group] = light.is_attenuated && any(lit) ? light.attenuation(path) : 1.0F;
        lit = lit & (attenuations_[group] > 0.0F);
      }
      tested |= shadows_.aim(group, hits, origin, path, lit, counts);
      facing |= GroupSet{any(lit)} << group;
    }
    if (tested != 0)
      intersector_.find_shadows(shadows_.rays, tested, built_.light_buffer(number),
                                shadows_.transmittance);
    while (facing != 0) {
      const int group = take_lowest_bit(facing);
      add<kAttenuated>(light, sample.weight, tile[group], group);
    }
  }

  // Returns the cosine that is raised to the shininess: R.V for Phong (1975), N.H for Blinn (1977).
  // `direction` is L, and `cosine` is N.L.
  HWY_INLINE Float highlight_cosine(const SurfaceHits& hits, const Float3& direction,
                                    Float cosine) const {
    const Float with_mirror = dot(hits.mirror_direction, direction);
    if (built_.params.highlights == Highlights::kPhong) return with_mirror;
    // N.H is (N.L + N.V) / |L + V|, and L.V follows from the mirror direction R = 2 (N.V) N - V.
    const Float view_cosine = dot(hits.mirror_direction, hits.normal);
    const Float with_view = 2.0F * view_cosine * cosine - with_mirror;
    return (cosine + view_cosine) / sqrt(max(2.0F + 2.0F * with_view, 1e-12F));
  }

  template <bool kAttenuated>
  HWY_INLINE void add(const KernelLight& light, float weight, const SurfaceHits& hits, int group) {
    const Mask lit = shadows_.arrived(group);
    if (!any(lit)) return;
    const Float3& direction = shadows_.rays[group].direction;
    Sums& sums = sums_[group];
    const Float cosine = select(lit, dot(hits.normal, direction), 0.0F);
    const Float3 scale = kAttenuated ? shadows_.transmittance[group] *
                                           select(lit, attenuations_[group] * weight, 0.0F)
                                     : Float3{};
    sums.diffuse =
        sums.diffuse + (kAttenuated ? splat(light.colour) * scale : splat(light.colour)) * cosine;

    Mask shiny = lit & (max_abs(hits.material.specular) > 0.0F);
    if (!any(shiny)) return;
    const Float base = highlight_cosine(hits, direction, cosine);
    shiny = shiny & (base > 0.0F);
    if (!any(shiny)) return;
    Float3 colour = splat(light.highlight);
    if (built_.features.extended_shading) colour = select(hits.white_lights, all3(1.0F), colour);
    if (kAttenuated)
      colour = colour * (built_.params.dims_highlights == Toggle::kOn ? scale : all3(weight));
    const Float shininess = hits.material.shininess;
    const Float strength = built_.params.highlights == Highlights::kSchlick
                               ? base / (shininess * max(1.0F - base, 0.0F) + base)
                               : power(base, shininess);
    sums.highlight = sums.highlight + colour * select(shiny, strength, 0.0F);
  }

  ShadowRays shadows_;
  Tile<Sums> sums_;
  Tile<Float> attenuations_;
  const SceneInView& built_;
  SceneIntersector& intersector_;
  const Sampler& sampler_;
  AmbientOcclusion occlusion_;
  std::vector<KernelLight> lights_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
