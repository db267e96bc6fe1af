#include "common/formats/gltf/accessor.h"

#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

ComponentType component_type_of(const GltfValue& source) {
  const std::size_t code = source.required("componentType").whole();
  if (code < std::size_t(ComponentType::kByte) || code > std::size_t(ComponentType::kFloat) ||
      code == std::size_t(ComponentType::kUnsignedInt) - 1)
    throw InputError(fmt::format("an accessor has the unknown componentType {}", code));
  return static_cast<ComponentType>(code);
}

std::size_t components_of(std::string_view type) {
  constexpr std::array<std::pair<std::string_view, std::size_t>, 5> kTypes = {
      {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}}};
  for (const auto& [name, components] : kTypes) {
    if (name == type) return components;
  }
  throw InputError(fmt::format("an accessor has the type {}, which fits no use", in_quotes(type)));
}

std::size_t element_size(const Accessor& accessor) {
  return accessor.components *
         visit_component_type(accessor.type, [](auto number) { return sizeof number; });
}

}  // namespace

std::size_t Accessor::checked_count() const {
  constexpr std::size_t kMaxZeros = 1U << 16U;
  if (data == nullptr && count > replacements.size() + kMaxZeros)
    throw InputError(fmt::format("an accessor of {} elements has no buffer view", count));
  return count;
}

const char* GltfAccessors::start_in_view(const GltfValue& source, std::size_t count,
                                         std::size_t size, std::size_t stride) {
  const std::string_view bytes = document_.view_bytes(source.required("bufferView"));
  const std::size_t offset = source["byteOffset"].whole();
  if (offset > bytes.size() || (count > 0 && (size > bytes.size() - offset ||
                                              count - 1 > (bytes.size() - offset - size) / stride)))
    throw InputError(fmt::format("an accessor of {} reaches beyond buffer view {}",
                                 counted(count, "element"), source["bufferView"].whole()));
  return bytes.data() + offset;
}

void GltfAccessors::read_sparse(const GltfValue& sparse, Accessor& accessor) {
  const GltfValue source = sparse.required("indices");
  Accessor indices{.count = sparse.required("count").whole(), .type = component_type_of(source)};
  if (indices.type == ComponentType::kFloat)
    throw InputError("a sparse accessor has float indices");
  indices.stride = element_size(indices);
  indices.data = start_in_view(source, indices.count, indices.stride, indices.stride);
  const std::size_t size = element_size(accessor);
  const char* values = start_in_view(sparse.required("values"), indices.count, size, size);
  for (std::size_t i = 0; i < indices.count; ++i) {
    const double index = indices.at<1>(i)[0];
    if (index < 0 || index >= static_cast<double>(accessor.count))
      throw InputError("a sparse accessor replaces an element that it lacks");
    accessor.replacements.push_back({static_cast<std::size_t>(index), values + i * size});
  }
  std::ranges::stable_sort(accessor.replacements, {}, &Accessor::Replacement::index);
}

SharedAccessor GltfAccessors::find(const GltfValue& index) {
  if (!index) return nullptr;
  const GltfValue source = document_.element("accessors", index);
  SharedAccessor& known = known_[index.whole()];
  if (known) return known;
  Accessor accessor{source.required("count").whole(), components_of(source.required("type").text()),
                    component_type_of(source), source["normalized"].flag()};
  if (const GltfValue view = source["bufferView"]) {
    const std::size_t size = element_size(accessor);
    accessor.stride = std::max(document_.element("bufferViews", view)["byteStride"].whole(), size);
    accessor.data = start_in_view(source, accessor.count, size, accessor.stride);
  }
  if (const GltfValue sparse = source["sparse"]) read_sparse(sparse, accessor);
  return known = std::make_shared<const Accessor>(std::move(accessor));
}

}  // namespace mpitrace
