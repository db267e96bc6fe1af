#pragma once

#include "common/formats/gltf/accessor.h"

namespace mpitrace {

// The arrays of a primitive that KHR_draco_mesh_compression holds.
struct DracoArrays {
  // There are three for each triangle.
  SharedAccessor indices;
  std::map<std::string, SharedAccessor, std::less<>> attributes;
};

// Throws InputError.
DracoArrays decode_draco(GltfDocument& document, const GltfValue& primitive,
                         const GltfValue& extension);

}  // namespace mpitrace
