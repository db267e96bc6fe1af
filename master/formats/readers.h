#pragma once

#include "master/formats/reading.h"

// One for each format. A reader records what is wrong in the diagnostics, and throws nothing for
// it.
namespace mpitrace {

void read_rt(const SourceFile& file, Reading& reading);
void read_sff(const SourceFile& file, Reading& reading);
void read_contest(const SourceFile& file, Reading& reading);
void read_nff(const SourceFile& file, Reading& reading);
void read_tachyon(const SourceFile& file, Reading& reading);
// Frames and lights a model. The file is a Sources::stand_in().
void read_lone_model(const SourceFile& file, Reading& reading);

}  // namespace mpitrace
