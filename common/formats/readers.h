#pragma once

#include "common/formats/read_context.h"

// There is one reader for each format. A reader records a scene's errors in the diagnostics, and
// does not throw them.
namespace mpitrace {

void read_rt(const SourceFile& file, ReadContext& context);
void read_sff(const SourceFile& file, ReadContext& context);
void read_contest(const SourceFile& file, ReadContext& context);
void read_nff(const SourceFile& file, ReadContext& context);
void read_tachyon(const SourceFile& file, ReadContext& context);
// Adds a camera and lights to one model. `file` comes from Sources::add_placeholder().
void read_lone_model(const SourceFile& file, ReadContext& context);

}  // namespace mpitrace
