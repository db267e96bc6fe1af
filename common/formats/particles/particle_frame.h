#pragma once

#include "common/formats/particles/make_style.h"
#include "common/formats/particles/particle_sources.h"
#include "common/formats/read_context.h"

// The two ways to the particles of a frame. Both register the files, and throw InputError.
namespace mpitrace {

struct ParticleFrame {
  ParticleSource source;
  Columns columns;
  std::optional<Affine> cell;
  StyledLooks looks;
  ParticleSet set;
};

// `guide` may be null.
ParticleFrame read_source_frame(const ParticleFile& file, const Looks& looks,
                                const FrameGuide* guide, ReadContext& context, SourceSpan place);
ParticleFrame read_packed_frame(const ParticleFile& file, const Looks& looks,
                                const FrameGuide* guide, ReadContext& context);

}  // namespace mpitrace
