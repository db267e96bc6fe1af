#include "common/formats/model_exposure.h"

namespace mpitrace {
namespace {

struct ColourSample {
  // This is the largest of r, g and b, so that a pure blue counts as bright.
  double brightness;
  double area;
};

// Samples a face at the point with these barycentric coordinates.
ColourSample sample_face(const Model& model, const IndexedTriangles::Face& face,
                         const std::array<double, 3>& weights, const ReadContext& context) {
  const ShapeBlock& block = model.triangles.block;
  const IndexedTriangles& indexed = block.indexed;
  Rgb colour = block.palette[face.appearance].colour;
  if (!indexed.colours.empty()) colour = colour * indexed.colours[face.vertices[0]];
  const Material& material = model.materials[block.palette[face.appearance].material];
  if (material.extended.has(kColourMap) && !indexed.uvs.empty()) {
    Vec3 uv{0, 0, 1};
    for (std::size_t i = 0; i < weights.size(); ++i)
      uv = uv +
           Vec3{indexed.uvs[face.vertices[i]].u, indexed.uvs[face.vertices[i]].v, 0} * weights[i];
    const ImageLookup& lookup =
        context.builder.scene.image_maps[material.extended.maps[kColourMap]].lookup;
    const auto row = [&](int axis) {
      const auto [of_u, of_v, offset] = lookup.transform[axis];
      return dot({of_u, of_v, offset}, uv);
    };
    colour = colour * context.images.colour_at(lookup.image, row(0), row(1));
  }
  // The lights do nothing to an unlit surface.
  return {std::max({colour.r, colour.g, colour.b, 0.0F}),
          material.diffuse > 0 ? length(indexed.triangle(face).area_vector()) : 0};
}

}  // namespace

float exposure_for(const Model& model, const ReadContext& context) {
  constexpr std::size_t kSamples = 4096;
  constexpr double kWantedMean = 0.45;
  constexpr double kMaxExposure = 4;
  // This share of the area may become brighter than a white surface would be.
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
  auto bright = samples.begin();
  for (double left = kOverexposedShare * area; bright->area < left; ++bright) left -= bright->area;
  return static_cast<float>(
      std::max(std::min({kWantedMean * area / sum, 1 / bright->brightness, kMaxExposure}), 1.0));
}

}  // namespace mpitrace
