#pragma once

#include "common/formats/read_context.h"

// One for each format. A reader records what is wrong in the diagnostics, and throws nothing for
// it.
namespace mpitrace {

void read_rt(const SourceFile& file, ReadContext& context);
void read_sff(const SourceFile& file, ReadContext& context);
void read_contest(const SourceFile& file, ReadContext& context);
void read_nff(const SourceFile& file, ReadContext& context);
void read_tachyon(const SourceFile& file, ReadContext& context);
// Frames and lights a model. The file is a Sources::add_placeholder().
void read_lone_model(const SourceFile& file, ReadContext& context);

}  // namespace mpitrace
