#pragma once

#include "common/formats/text_stream.h"

// There is one reader for each format. A reader records a scene's errors in the diagnostics, and
// does not throw them.
namespace mpitrace {

void read_rt(TextStream& stream, ReadContext& context);
void read_sff(const SourceFile& file, ReadContext& context);
void read_contest(const SourceFile& file, ReadContext& context);
void read_nff(const SourceFile& file, ReadContext& context);
void read_tachyon(TextStream& stream, ReadContext& context);
// This is the CutRule of Tachyon's format. That of .rt files is size_of_whole_lines().
std::size_t cut_tachyon(std::string_view text);
// These add a camera and lights to one model, or one particle file. `file` comes from
// Sources::add_placeholder().
void read_lone_model(const SourceFile& file, ReadContext& context);
void read_lone_particles(const SourceFile& file, ParticleFormat format, ReadContext& context);

}  // namespace mpitrace
