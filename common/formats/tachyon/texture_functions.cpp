#include "common/formats/tachyon/texture_functions.h"

namespace mpitrace {
namespace {

// These are TexFunc's numbers. Those from 2 to 5 are grit, marble, wood and gradient noise.
enum TexFunc : int {
  kConstant = 0,
  kSolidChecker = 1,
  kCylindricalChecker = 6,
  kCylindricalImage = 7,
  kSphericalImage = 8,
  kPlanarImage = 9,
  kVolumeImage = 10,
};

struct TexturePlacement {
  Vec3 centre;
  // Despite its keyword Rotate, this shifts the texture's coordinates.
  Vec3 offset;
  Vec3 scale{1, 1, 1};
  std::array<Vec3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  explicit TexturePlacement(TachyonWords& words) {
    for (const auto& [keyword, value] :
         {std::pair("Center", &centre), std::pair("Rotate", &offset), std::pair("Scale", &scale),
          std::pair("Uaxis", axes.data()), std::pair("Vaxis", &axes[1]),
          std::pair("Waxis", &axes[2])}) {
      if (words.accept(keyword)) *value = words.vector(keyword);
    }
  }

  // Returns the map that gives a point's offset from the centre along each of `rows`.
  Affine along(const std::array<Vec3, 3>& rows) const {
    const Affine transposed{rows[0], rows[1], rows[2], {}};
    Affine map{transposed.row(0), transposed.row(1), transposed.row(2), {}};
    map.origin = -map.vector(centre);
    return map;
  }
};

std::array<float, 3> to_floats(Vec3 vector) {
  const auto [x, y, z] = to_rgb(vector);
  return {x, y, z};
}

// A checker ignores all of its placement but the centre, and has fixed colours.
ProjectedTexture checker(int function, const TexturePlacement& placement) {
  ProjectedTexture texture{.mapping{}, .checker_colours{{{0, 0.2F, 1}, {1, 0.2F, 0}}}};
  if (function == kSolidChecker) {
    texture.mapping.map.origin = -placement.centre;
    texture.scale = {3, 3, 3};
    texture.offset = {0.5F, 0.5F, 0.5F};
  } else {
    // Here u goes around the z axis, from +x toward +y.
    texture.mapping = {placement.along({{{0, -1, 0}, {0, 0, 1}, {1, 0, 0}}}),
                       UvMapping::Wrap::kCylindrical};
    texture.scale = {18, 10, 0};
  }
  return texture;
}

ProjectedTexture image_map(int function, TexturePlacement placement, TextureNumber mip_map) {
  if (function != kVolumeImage) placement.scale.z = placement.offset.z = 0;
  ProjectedTexture texture{.mapping{placement.along(placement.axes)},
                           .scale = to_floats(placement.scale),
                           .offset = to_floats(placement.offset),
                           .image = mip_map,
                           .blur_rate = static_cast<float>(0.05 * max_abs(placement.scale))};
  if (function >= kPlanarImage) return texture;
  // Here u goes around the y axis, from +x toward +z.
  texture.mapping = {
      placement.along({{{0, 0, -1}, {0, 1, 0}, {1, 0, 0}}}),
      function == kSphericalImage ? UvMapping::Wrap::kSpherical : UvMapping::Wrap::kCylindrical};
  texture.blur_rate /= 8;
  return texture;
}

}  // namespace

TextureFunction read_texture_function(TachyonWords& words, TachyonImages& images,
                                      ReadContext& context) {
  const SourceSpan place = words.peek();
  words.expect("TexFunc");
  const int function = words.integer("TexFunc", kConstant, kVolumeImage);
  if (function == kConstant) return {};
  context.refuse_in_piece(place);
  if (function >= kCylindricalImage) {
    const std::optional<TextureNumber> mip_map = images.find(words.next());
    const TexturePlacement placement(words);
    if (!mip_map) return {.replaces_colour = true};
    return {.replaces_colour = true, .projected = image_map(function, placement, *mip_map)};
  }
  const TexturePlacement placement(words);
  if (function == kSolidChecker || function == kCylindricalChecker)
    return {.replaces_colour = true, .projected = checker(function, placement)};
  context.report_unsupported(place, fmt::format("TexFunc {}, a noise texture,", function),
                             "its plain colour is used");
  return {};
}

}  // namespace mpitrace
