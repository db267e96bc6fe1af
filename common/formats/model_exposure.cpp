#include "common/formats/model_exposure.h"

namespace mpitrace {
namespace {

struct ColourSample {
  // This is the largest of r, g and b, so that a pure blue counts as bright.
  double brightness;
  double area;
  double faces;
};

// Samples a face at the point with these barycentric coordinates.
ColourSample sample_face(const Model& model, const IndexedTriangles::Face& face,
                         const std::array<double, 3>& weights, const ReadContext& context) {
  const ShapeBlock& block = model.triangles.block;
  const IndexedTriangles& indexed = block.indexed;
  Rgb colour = block.palette[face.appearance].colour;
  if (!indexed.colours.empty()) colour = colour * indexed.colours[face.vertices[0]];
  const Material& material = model.materials[block.palette[face.appearance].material];
  const ExtendedMaterial& extended = material.extended;
  const auto texel_of = [&](MapRole role) -> std::array<float, 4> {
    if (!extended.has(role) || indexed.uvs.empty()) return {1, 1, 1, 1};
    Vec3 uv{0, 0, 1};
    for (std::size_t i = 0; i < weights.size(); ++i)
      uv = uv +
           Vec3{indexed.uvs[face.vertices[i]].u, indexed.uvs[face.vertices[i]].v, 0} * weights[i];
    const ImageLookup& lookup = context.builder.scene.image_maps[extended.maps[role]].lookup;
    const auto row = [&](int axis) {
      const auto [of_u, of_v, offset] = lookup.transform[axis];
      return dot({of_u, of_v, offset}, uv);
    };
    return context.images.texel_at(lookup.image, row(0), row(1));
  };
  const std::array texel = texel_of(kColourMap);
  colour = colour * Rgb{texel[0], texel[1], texel[2]};
  // The lights do nothing to an unlit surface, or to a hole.
  const double share = material.diffuse > 0 ? texel_of(kAlphaMap)[3] : 0;
  return {std::max(brightest(colour), 0.0F), share * length(indexed.triangle(face).area_vector()),
          share};
}

// Returns the brightness that is exceeded by `share` of the samples, weighted by a member whose sum
// must be positive. The samples must be in descending order of brightness.
double brightness_of_top(double share, std::span<const ColourSample> samples,
                         double ColourSample::*weight) {
  double left = 0;
  for (const ColourSample& sample : samples) left += share * sample.*weight;
  auto bright = samples.begin();
  for (; (*bright).*weight < left; ++bright) left -= (*bright).*weight;
  return bright->brightness;
}

}  // namespace

float exposure_for(const Model& model, const ReadContext& context) {
  constexpr std::size_t kSamples = 4096;
  constexpr double kWantedMean = 0.45;
  constexpr double kMaxExposure = 4;
  // This share of the area, and of the faces, may become brighter than a white surface would be.
  // A small subject on a wide floor has little area, but most of the faces.
  constexpr double kOverexposedShare = 0.08;

  // The points on the faces follow Roberts' R2 sequence.
  const auto& faces = model.triangles.block.indexed.faces;
  std::vector<ColourSample> samples;
  double area = 0;
  double sum = 0;
  for (std::size_t i = 0; i < kSamples; ++i) {
    const double first = std::fmod(static_cast<double>(i) * 0.7548776662, 1);
    const double second = std::fmod(static_cast<double>(i) * 0.5698402910, 1);
    const auto [low, high] = std::minmax(first, second);
    samples.push_back(sample_face(model, faces[i * faces.size() / kSamples],
                                  {low, high - low, 1 - high}, context));
    area += samples.back().area;
    sum += samples.back().area * samples.back().brightness;
  }
  if (sum <= 0) return 1;
  std::ranges::stable_sort(samples, std::greater(), &ColourSample::brightness);
  const double bright =
      std::max(brightness_of_top(kOverexposedShare, samples, &ColourSample::area),
               brightness_of_top(kOverexposedShare, samples, &ColourSample::faces));
  return static_cast<float>(
      std::max(std::min({kWantedMean * area / sum, 1 / bright, kMaxExposure}), 1.0));
}

float sky_brightness_for(const Model& model) {
  constexpr float kDimmest = 0.2F;
  float sky = 1;
  for (const Appearance& each : model.triangles.block.palette) {
    const Material& material = model.materials[each.material];
    if (material.reflect == 0) continue;
    const float own = material.diffuse * brightest(each.colour);
    sky = std::min(sky, (1 - own) / material.reflect);
  }
  return std::max(sky, kDimmest);
}

}  // namespace mpitrace
