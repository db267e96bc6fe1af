#include "common/formats/gltf/materials.h"

#include "common/formats/assets/model_materials.h"
#include "common/formats/text/words.h"
#include "common/image/quantizer.h"
#include "common/math/elementary.h"

namespace mpitrace {
namespace {

using Channel = ImageMap::Channel;

float share_of(const GltfValue& value, double otherwise) {
  return std::min(clamped_value(value.number(otherwise)), 1.0F);
}

Vec3 colour_of(const GltfValue& value, double otherwise) {
  const auto [r, g, b] = value.numbers<3>({otherwise, otherwise, otherwise});
  return {r, g, b};
}

// Converts one material.
class MaterialConverter {
 public:
  MaterialConverter(const GltfValue& source, GltfTextures& textures, ModelFile& model,
                    GltfMaterialUse& use)
      : source_(source), textures_(textures), model_(model), use_(use) {}

  ModelMaterial convert(bool has_vertex_alpha) && {
    const GltfValue glossy = source_.extension("KHR_materials_pbrSpecularGlossiness");
    const GltfValue base = glossy ? glossy : source_["pbrMetallicRoughness"];
    const auto [r, g, b, alpha] =
        base[glossy ? "diffuseFactor" : "baseColorFactor"].numbers<4>({1, 1, 1, 1});
    colour_ = {r, g, b};
    add_map(kColourMap, base[glossy ? "diffuseTexture" : "baseColorTexture"]);
    material_.single_sided = source_["doubleSided"].flag() ? Toggle::kOff : Toggle::kOn;
    if (source_.extension("KHR_materials_unlit")) {
      set_unlit(material_);
    } else {
      add_lit_maps();
      set_transmission();
      glossy ? set_specular_glossiness(glossy) : set_metal(base);
    }
    set_alpha(std::min(clamped_value(alpha), 1.0F), has_vertex_alpha);
    return {display_colour(colour_), material_};
  }

 private:
  // Returns whether the material has the map now.
  bool add_map(MapRole role, const GltfValue& info, ImageMap map = {}) {
    map.lookup = textures_.lookup_of(info, role);
    if (map.lookup.image == kNoTexture) return false;
    std::vector<std::uint32_t>& sets = use_.uv_sets;
    const std::size_t place = std::ranges::find(sets, map.lookup.uv_set) - sets.begin();
    if (place > 1) {
      model_.leave_out(
          fmt::format("{} on a third set of texture coordinates", in_quotes(info.name())));
      return false;
    }
    if (place == sets.size()) sets.push_back(map.lookup.uv_set);
    map.lookup.uv_set = place;
    extended_.maps[role] = model_.context.images.add_map(map);
    return true;
  }

  void add_lit_maps() {
    const GltfValue normals = source_["normalTexture"];
    const auto scale = static_cast<float>(std::clamp(normals["scale"].number(1), -1e6, 1e6));
    use_.needs_tangents = add_map(kNormalMap, normals, {.lookup{}, .gain = scale});
    // Without its image, the factor alone would make the whole part glow.
    const Vec3 glow =
        colour_of(source_["emissiveFactor"], 0) *
        source_.extension("KHR_materials_emissive_strength")["emissiveStrength"].number(1);
    const GltfValue glows = source_["emissiveTexture"];
    if (glow != Vec3{} && (!glows || add_map(kEmissionMap, glows)))
      material_.emission = display_colour(glow);
    const float strength = share_of(source_["occlusionTexture"]["strength"], 1);
    add_map(kOcclusionMap, source_["occlusionTexture"],
            {{}, Channel::kRed, 1 - strength, strength});
  }

  double ior() const { return source_.extension("KHR_materials_ior")["ior"].number(1.5); }

  void set_transmission() {
    const GltfValue glass = source_.extension("KHR_materials_transmission");
    material_.transmit = share_of(glass["transmissionFactor"], 0);
    if (material_.transmit == 0) return;
    add_map(kTransmissionMap, glass["transmissionTexture"], {{}, Channel::kRed});
    material_.ior = ior() >= 1 ? clamped_value(ior()) : 1.5F;
    extended_.transmission = Transmission::kThinWalled;
    const GltfValue volume = source_.extension("KHR_materials_volume");
    const float thickness = clamped_value(volume["thicknessFactor"].number(0));
    if (thickness == 0) return;
    extended_.transmission = Transmission::kVolume;
    // Rays must find their way out.
    material_.single_sided = Toggle::kOff;
    const double distance = volume["attenuationDistance"].number(0);
    if (distance <= 0) return;
    // Each of the two surfaces takes half of what the stated thickness absorbs.
    const Rgb left = clamped_colour(colour_of(volume["attenuationColor"], 1));
    const auto tint = [&](float share) {
      return portable::pow(std::min(share, 1.0F), thickness / distance / 2);
    };
    extended_.tint = display_colour({tint(left.r), tint(left.g), tint(left.b)});
    if (volume["thicknessTexture"]) model_.leave_out("'thicknessTexture'");
  }

  void finish_surface(float metallic, float roughness) {
    set_metallic_roughness(metallic, roughness, material_);
    if (material_.transmit == 0) return;
    // The maps may leave only some parts rough or metallic, and glass is seldom either.
    if (extended_.has(kRoughnessMap)) roughness = 0;
    if (extended_.has(kMetallicMap)) metallic = 0;
    extended_.fresnel = 1 - roughness;
    material_.shadow_transmittance = display_colour(min(colour_, {1, 1, 1})) * extended_.tint *
                                     (material_.transmit * (1 - metallic));
    if (roughness > 0.2F || extended_.has(kRoughnessMap))
      model_.leave_out("the blur of rough glass");
  }

  void set_metal(const GltfValue& base) {
    const float metallic = share_of(base["metallicFactor"], 1);
    const GltfValue image = base["metallicRoughnessTexture"];
    if (add_map(kRoughnessMap, image, {{}, Channel::kGreen}) && metallic > 0)
      add_map(kMetallicMap, image, {{}, Channel::kBlue});
    finish_surface(metallic, share_of(base["roughnessFactor"], 1));
    // The highlight goes with the reflectance at normal incidence, which is 4% by default.
    if (const double index = ior(); index >= 1 && index != 1.5 && metallic == 0) {
      const double root = (index - 1) / (index + 1);
      material_.specular = material_.specular * std::min(clamped_value(root * root / 0.04), 2.0F);
    }
  }

  // A bright specular colour over a dark diffuse one is a metal of that colour.
  void set_specular_glossiness(const GltfValue& glossy) {
    const float glossiness = share_of(glossy["glossinessFactor"], 1);
    const bool has_image = add_map(kRoughnessMap, glossy["specularGlossinessTexture"],
                                   {{}, Channel::kAlpha, 1, -glossiness});
    if (has_image) model_.leave_out("the colours of 'specularGlossinessTexture'");
    const Vec3 specular = colour_of(glossy["specularFactor"], 1);
    const bool is_metal = !has_image && !extended_.has(kColourMap) && max_abs(colour_) < 0.04 &&
                          max_abs(specular) > 0.2;
    if (is_metal) colour_ = specular;
    finish_surface(is_metal ? 1 : 0, has_image ? 1 : 1 - glossiness);
    if (!is_metal)
      material_.specular = material_.specular * clamped_colour(min(specular / 0.04, {1, 1, 1}));
  }

  void set_alpha(float factor, bool has_vertex_alpha) {
    const std::string_view mode = source_["alphaMode"].text("OPAQUE");
    if (mode != "MASK" && mode != "BLEND") {
      if (mode != "OPAQUE") model_.leave_out("the alphaMode " + in_quotes(mode));
      return;
    }
    TextureLoader& images = model_.context.images;
    if (extended_.has(kColourMap)) {
      const ImageLookup lookup =
          model_.context.builder.scene.image_maps[extended_.maps[kColourMap]].lookup;
      if (images.use_alpha_as_coverage(lookup.image))
        extended_.maps[kAlphaMap] = images.add_map({lookup, Channel::kAlpha});
    }
    use_.needs_alpha = has_vertex_alpha;
    if (has_vertex_alpha) extended_.vertex_alpha = Toggle::kOn;
    if (mode == "BLEND") return set_opacity(factor, material_);
    const float cutoff = clamped_value(source_["alphaCutoff"].number(0.5));
    if (cutoff == 0 || (factor >= cutoff && !extended_.has(kAlphaMap) && !has_vertex_alpha)) return;
    extended_.alpha_mode = AlphaMode::kMask;
    extended_.alpha_cutoff = cutoff / std::max(factor, 1e-20F);
  }

  const GltfValue& source_;
  GltfTextures& textures_;
  ModelFile& model_;
  GltfMaterialUse& use_;
  // This is linear.
  Vec3 colour_;
  Material material_;
  ExtendedMaterial& extended_ = material_.extended;
};

}  // namespace

Rgb display_colour(Vec3 linear) {
  const Rgb colour = clamped_colour(linear);
  return to_rgb({to_srgb(colour.r), to_srgb(colour.g), to_srgb(colour.b)});
}

const GltfMaterialUse& GltfMaterials::use(const GltfValue& index, bool has_vertex_alpha) {
  const GltfValue source = index ? document_.element("materials", index) : index;
  const auto [entry, is_new] =
      uses_.try_emplace({index ? std::optional(index.whole()) : std::nullopt, has_vertex_alpha});
  GltfMaterialUse& use = entry->second;
  if (!is_new) return use;
  document_.list_extensions(source);
  use.number = used_.size();
  used_.push_back(
      MaterialConverter(source, textures_, document_.model, use).convert(has_vertex_alpha));
  return use;
}

}  // namespace mpitrace
