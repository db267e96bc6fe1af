#pragma once

#include "common/formats/gltf/nodes.h"
#include "common/formats/gltf/primitive.h"

namespace mpitrace {

// Returns the transform to the world of each of the primitive's `vertices`, by linear blend
// skinning. The node's own transform does not count. If the node has no skin or the primitive no
// joints, the result is empty; so it is for a faulty skin, with a note.
std::vector<Affine> skinned_maps(GltfNodes& nodes, std::size_t node, const GltfPrimitive& primitive,
                                 ModelFile& model);

}  // namespace mpitrace
