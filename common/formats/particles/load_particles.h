#pragma once

#include "common/formats/particles/particle_sources.h"
#include "common/formats/read_context.h"

namespace mpitrace {

// A particle takes at most this much from its file to its BVH.
inline constexpr std::uint64_t kPeakBytesPerParticle = 48;

// One frame of a particle file, ready to be placed in a scene. All of it is in the file's own
// coordinates, except the mesh, whose origin lies at `origin`.
struct LoadedParticles {
  Mesh mesh;
  Vec3 origin;
  // This is set if the cell is to be drawn.
  std::optional<Affine> cell;
  double edge_radius = 0;

  // Returns how far what the first frame shows goes along a direction.
  std::function<double(Vec3)> reach;
  Box first_box;
};

// Adds an entry to context.particle_sources. Throws SyntaxError at `place`.
LoadedParticles load_particles(const ParticleFile& file, const Looks& looks, ReadContext& context,
                               SourceSpan place);

// Adds the particles and their cell to the scene. The instances' maps are from the file's own
// coordinates, and scale all axes alike.
void add_particles(LoadedParticles particles, std::vector<InstanceDeclaration> instances,
                   std::uint32_t cell_material, ReadContext& context);

}  // namespace mpitrace
