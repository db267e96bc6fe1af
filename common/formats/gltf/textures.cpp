#include "common/formats/gltf/textures.h"

#include "common/formats/assets/model_materials.h"
#include "common/math/elementary.h"

namespace mpitrace {
namespace {

// The file gives OpenGL's codes.
ImageLookup::Wrap wrap_of(const GltfValue& code) {
  constexpr double kClampToEdge = 33071;
  constexpr double kMirroredRepeat = 33648;
  if (code.number(0) == kClampToEdge) return ImageLookup::Wrap::kClamp;
  return code.number(0) == kMirroredRepeat ? ImageLookup::Wrap::kMirror
                                           : ImageLookup::Wrap::kRepeat;
}

// Converts a KHR_texture_transform into one between flipped coordinates.
void set_transform(const GltfValue& transform, ImageLookup& lookup) {
  const double cosine = portable::cos(transform["rotation"].number(0));
  const double sine = portable::sin(transform["rotation"].number(0));
  const auto [scale_u, scale_v] = transform["scale"].numbers<2>({1, 1});
  const auto [offset_u, offset_v] = transform["offset"].numbers<2>({});
  const auto narrow = [](double value) {
    return static_cast<float>(std::fmin(std::fmax(value, -kMaxMagnitude), kMaxMagnitude));
  };
  lookup.transform = {
      {{narrow(cosine * scale_u), narrow(-sine * scale_v), narrow(offset_u + sine * scale_v)},
       {narrow(sine * scale_u), narrow(cosine * scale_v),
        narrow(flipped_v(offset_v + cosine * scale_v))}}};
}

}  // namespace

TextureNumber GltfTextures::image_of(const GltfValue& index, MapRole role) {
  const GltfValue image = document_.element("images", index);
  const auto [entry, is_new] = images_.try_emplace({index.whole(), use_of(role)}, kNoTexture);
  if (!is_new) return entry->second;
  ModelFile& model = document_.model;
  const std::string_view uri = image["uri"].text();
  if (image["uri"] && !is_data_uri(uri))
    return entry->second = load_model_image(uri, std::array{model.path.parent_path()}, role, model);
  TextureLoader& images = model.context.images;
  const std::string name = fmt::format("image {}", index.whole());
  try {
    const std::string own = uri.empty() ? "" : bytes_of_data_uri(uri);
    const std::string_view bytes =
        uri.empty() ? document_.view_bytes(image.required("bufferView")) : own;
    return entry->second =
               images.add(images.decode(bytes, name + " of " + model.path.string()), use_of(role));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name, error.what()));
  }
}

ImageLookup GltfTextures::lookup_of(const GltfValue& info, MapRole role) {
  constexpr double kNearest = 9728;
  ImageLookup lookup;
  if (!info["index"]) return lookup;
  lookup.image = load_for_role(role, document_.model, [&] {
    const GltfValue texture = document_.element("textures", info["index"]);
    document_.list_extensions(texture);
    if (const GltfValue index = texture["sampler"]) {
      const GltfValue sampler = document_.element("samplers", index);
      lookup.wraps = {wrap_of(sampler["wrapS"]), wrap_of(sampler["wrapT"])};
      if (sampler["magFilter"].number(0) == kNearest) lookup.nearest = Toggle::kOn;
    }
    const GltfValue transform = info.extension("KHR_texture_transform");
    set_transform(transform, lookup);
    lookup.uv_set = transform["texCoord"].whole(info["texCoord"].whole());
    if (texture["source"]) return image_of(texture["source"], role);
    document_.model.leave_out("a texture without a source");
    return kNoTexture;
  });
  return lookup;
}

}  // namespace mpitrace
