#include "common/formats/particles/colour_maps.h"

namespace mpitrace {
namespace {

// These are every fifteenth colour of the maps as matplotlib has them, in the order of ColourMap.
// The first four are by Smith, van der Walt and Firing, cividis is by Nuñez, Anderton and Renslow,
// coolwarm by Moreland, and turbo by Mikhailov.
constexpr std::array<std::array<PackedColour, 18>, 7> kMapStops = {{
    {0x440154, 0x481769, 0x472a7a, 0x433d84, 0x3d4e8a, 0x355e8d, 0x2e6d8e, 0x297b8e, 0x23898e,
     0x1f978b, 0x21a585, 0x2eb37c, 0x46c06f, 0x65cb5e, 0x89d548, 0xb0dd2f, 0xd8e219, 0xfde725},
    {0x0d0887, 0x2f0596, 0x4903a0, 0x6100a7, 0x7801a8, 0x8e0ca4, 0xa21d9a, 0xb42e8d, 0xc43e7f,
     0xd24f71, 0xde6164, 0xe97257, 0xf3854b, 0xf99a3e, 0xfdaf31, 0xfdc627, 0xf8df25, 0xf0f921},
    {0x000004, 0x0a0722, 0x1e0c45, 0x380962, 0x510e6c, 0x69166e, 0x801f6c, 0x982766, 0xb0315b,
     0xc63d4d, 0xd94d3d, 0xe9612b, 0xf47918, 0xfa9407, 0xfcb014, 0xf8cd37, 0xf2ea69, 0xfcffa4},
    {0x000004, 0x090720, 0x1a1042, 0x311165, 0x4a1079, 0x621980, 0x792282, 0x912b81, 0xaa337d,
     0xc23b75, 0xd9466b, 0xec5860, 0xf7725c, 0xfc8e64, 0xfeaa74, 0xfec68a, 0xfde2a3, 0xfcfdbf},
    {0x00224e, 0x002d68, 0x163770, 0x2e416d, 0x3f4c6c, 0x4e566c, 0x5c616e, 0x696b71, 0x767676,
     0x838179, 0x928c78, 0xa09875, 0xafa471, 0xbfb06b, 0xcfbd62, 0xdfca57, 0xf0d846, 0xfee838},
    {0x3b4cc0, 0x4c66d6, 0x5f7fe8, 0x7396f5, 0x88abfd, 0x9dbdff, 0xb1cbfc, 0xc4d5f3, 0xd5dbe5,
     0xe4d9d2, 0xf0cdbb, 0xf6bea4, 0xf7aa8c, 0xf39475, 0xe97a5f, 0xdc5d4a, 0xca3b37, 0xb40426},
    {0x30123b, 0x3f3e9c, 0x4666dd, 0x458cfd, 0x2fb2f4, 0x1ad4d0, 0x22ebaa, 0x52fa7a, 0x8bff4b,
     0xb7f735, 0xdbe236, 0xf5c53a, 0xfea130, 0xf9751d, 0xe84b0c, 0xce2d04, 0xa91601, 0x7a0403},
}};

}  // namespace

std::vector<PackedColour> colours_of(ColourMap map) {
  std::vector<PackedColour> colours(256);
  for (std::size_t level = 0; level < colours.size(); ++level) {
    if (map == ColourMap::kGrey) {
      colours[level] = level * 0x010101U;
      continue;
    }
    const auto& stops = kMapStops[static_cast<std::size_t>(map)];
    const std::size_t stop = std::min(level / kLevelsBetweenStops, stops.size() - 2);
    const std::size_t past = level - stop * kLevelsBetweenStops;
    for (const unsigned shift : {0U, 8U, 16U}) {
      const std::size_t sum = (stops[stop] >> shift & 255U) * (kLevelsBetweenStops - past) +
                              (stops[stop + 1] >> shift & 255U) * past;
      colours[level] |= (sum + kLevelsBetweenStops / 2) / kLevelsBetweenStops << shift;
    }
  }
  return colours;
}

}  // namespace mpitrace
