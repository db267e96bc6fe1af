#include "common/formats/particles/particle_sources.h"

#include "common/formats/particles/frame_archive.h"

namespace mpitrace {

template <class Archive>
void serialize(Archive& archive, FrameGuide& guide, unsigned /*version*/) {
  transfer(archive, guide.place, guide.first);
}

std::string encode_guides(std::span<const ParticleSource> sources, std::optional<int> frame) {
  std::vector<FrameGuide> guides;
  for (const auto& [trajectory, first, legend] : sources) {
    guides.push_back(
        {trajectory && frame ? std::optional(trajectory->place_of(*frame)) : std::nullopt, first});
  }
  return to_archive(guides);
}

std::vector<FrameGuide> decode_guides(std::string_view bytes) {
  return bytes.empty() ? std::vector<FrameGuide>() : from_archive<std::vector<FrameGuide>>(bytes);
}

}  // namespace mpitrace
