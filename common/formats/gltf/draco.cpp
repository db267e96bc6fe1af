#include "common/formats/gltf/draco.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

ComponentType component_type_of(draco::DataType type) {
  constexpr std::array<std::pair<draco::DataType, ComponentType>, 6> kTypes = {
      {{draco::DT_INT8, ComponentType::kByte},
       {draco::DT_UINT8, ComponentType::kUnsignedByte},
       {draco::DT_INT16, ComponentType::kShort},
       {draco::DT_UINT16, ComponentType::kUnsignedShort},
       {draco::DT_UINT32, ComponentType::kUnsignedInt},
       {draco::DT_FLOAT32, ComponentType::kFloat}}};
  for (const auto& [theirs, ours] : kTypes) {
    if (theirs == type) return ours;
  }
  throw InputError("its Draco data has numbers of a type that glTF lacks");
}

// Fills the accessor with `count` elements of `size` bytes, each written by write(index, place).
SharedAccessor with_own_data(Accessor form, std::size_t size, const auto& write) {
  const auto accessor = std::make_shared<Accessor>(std::move(form));
  accessor->own_data.resize(accessor->count * size);
  for (std::uint32_t i = 0; i < accessor->count; ++i) write(i, &accessor->own_data[i * size]);
  accessor->data = accessor->own_data.data();
  accessor->stride = size;
  return accessor;
}

// Draco takes memory for the faces and points that its data announces, before it reads any. Damage
// is left for the decoder to report.
void check_draco_counts(draco::DecoderBuffer buffer) {
  // The smoothest meshes take about a hundredth of a byte for a face.
  constexpr std::uint64_t kMostForAByte = 1000;
  constexpr std::uint64_t kAlwaysAllowed = 1U << 24U;
  const std::uint64_t most = kAlwaysAllowed + kMostForAByte * buffer.remaining_size();
  draco::DracoHeader header{};
  draco::GeometryMetadata metadata;
  if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() ||
      DRACO_BITSTREAM_VERSION(header.version_major, header.version_minor) <
          DRACO_BITSTREAM_VERSION(2, 2) ||
      ((header.flags & METADATA_FLAG_MASK) != 0 &&
       !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata)))
    return;
  // Edgebreaker's data starts with its kind of traversal.
  if (header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING) buffer.Advance(1);
  for (int i = 0; i < 2; ++i) {
    if (std::uint32_t count = 0; draco::DecodeVarint(&count, &buffer) && count > most)
      throw InputError(fmt::format("its Draco data is too short for {} faces or points", count));
  }
}

}  // namespace

DracoArrays decode_draco(GltfDocument& document, const GltfValue& primitive,
                         const GltfValue& extension) {
  const std::string_view bytes = document.view_bytes(extension.required("bufferView"));
  draco::DecoderBuffer buffer;
  buffer.Init(bytes.data(), bytes.size());
  check_draco_counts(buffer);
  const auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
  if (!decoded.ok())
    throw InputError("its Draco data is damaged: " + decoded.status().error_msg_string());
  const draco::Mesh& mesh = *decoded.value();

  DracoArrays arrays;
  arrays.indices = with_own_data(
      {std::size_t{3} * mesh.num_faces(), 1, ComponentType::kUnsignedInt}, sizeof(std::uint32_t),
      [&](std::uint32_t corner, char* place) {
        const std::uint32_t point = mesh.face(draco::FaceIndex(corner / 3))[corner % 3].value();
        std::memcpy(place, &point, sizeof point);
      });
  for (const GltfValue& id : extension.required("attributes").members()) {
    const std::string name(id.name());
    const draco::PointAttribute* const attribute = mesh.GetAttributeByUniqueId(id.whole());
    if (attribute == nullptr) throw InputError("its Draco data lacks " + in_quotes(name));
    const GltfValue index = primitive["attributes"][name];
    if (!index) continue;
    arrays.attributes[name] = with_own_data(
        {mesh.num_points(), static_cast<std::size_t>(attribute->num_components()),
         component_type_of(attribute->data_type()),
         document.element("accessors", index)["normalized"].flag()},
        attribute->byte_stride(), [&](std::uint32_t point, char* place) {
          const draco::AttributeValueIndex at = attribute->mapped_index(draco::PointIndex(point));
          if (at.value() >= attribute->size()) throw InputError("its Draco data is damaged");
          attribute->GetValue(at, place);
        });
  }
  return arrays;
}

}  // namespace mpitrace
