#pragma once

#include "common/formats/read_context.h"

namespace mpitrace {

// Returns a view for each picture that the settings ask for: a still for each chosen camera, or the
// frames of an animation by keyframes or --turntable. The whole scene must have been read. Throws
// InputError.
std::vector<View> list_views(const ReadContext& context);

}  // namespace mpitrace
