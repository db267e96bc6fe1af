#pragma once

#include <algorithm>
#include <cstring>
#include <limits>
#include <memory>

#include "common/formats/gltf/document.h"

namespace mpitrace {

// These are glTF's codes.
enum class ComponentType : std::uint16_t {
  kByte = 5120,
  kUnsignedByte,
  kShort,
  kUnsignedShort,
  kUnsignedInt = 5125,
  kFloat,
};

// Calls visit(Number()) with the type of such components.
auto visit_component_type(ComponentType type, const auto& visit) {
  if (type == ComponentType::kFloat) return visit(float{});
  if (type == ComponentType::kUnsignedInt) return visit(std::uint32_t{});
  if (type == ComponentType::kUnsignedShort) return visit(std::uint16_t{});
  if (type == ComponentType::kShort) return visit(std::int16_t{});
  return type == ComponentType::kUnsignedByte ? visit(std::uint8_t{}) : visit(std::int8_t{});
}

// An array of scalars, vectors or matrices in a glTF file's buffers.
struct Accessor {
  // The elements of a sparse accessor that differ from those at `data`, in ascending order.
  struct Replacement {
    std::size_t index;
    const char* data;
  };

  // Returns element `index`, which must be below `count`. Components that it lacks stay as given.
  template <std::size_t N>
  std::array<double, N> at(std::size_t index, std::array<double, N> values = {}) const {
    const char* element = data == nullptr ? nullptr : data + index * stride;
    if (!replacements.empty()) {
      const auto found = std::ranges::lower_bound(replacements, index, {}, &Replacement::index);
      if (found != replacements.end() && found->index == index) element = found->data;
    }
    visit_component_type(type, [&]<class Number>(Number number) {
      for (std::size_t i = 0; i < std::min(N, components); ++i) {
        if (element != nullptr) std::memcpy(&number, element + i * sizeof number, sizeof number);
        const auto value = static_cast<double>(number);
        values[i] = std::is_integral_v<Number> && is_normalized
                        ? std::max(value / std::numeric_limits<Number>::max(), -1.0)
                        : value;
      }
    });
    return values;
  }

  Vec3 vector_at(std::size_t index) const {
    const auto [x, y, z] = at<3>(index);
    return {x, y, z};
  }

  // Returns `count`, for an accessor that decides how much is made. Throws InputError if the count
  // is large and has no data behind it.
  std::size_t checked_count() const;

  std::size_t count = 0;
  std::size_t components = 1;
  ComponentType type = ComponentType::kFloat;
  bool is_normalized = false;
  // Without data, the elements are zeros.
  const char* data = nullptr;
  std::size_t stride = 0;
  std::vector<Replacement> replacements{};
  // This holds the data if no buffer does.
  std::string own_data{};
};

using SharedAccessor = std::shared_ptr<const Accessor>;

// Makes each of a file's accessors once. Throws InputError.
class GltfAccessors {
 public:
  explicit GltfAccessors(GltfDocument& document) : document_(document) {}

  // An absent index gives null.
  SharedAccessor find(const GltfValue& index);

 private:
  // Returns the start of `count` elements in the view that `source` names.
  const char* start_in_view(const GltfValue& source, std::size_t count, std::size_t size,
                            std::size_t stride);
  void read_sparse(const GltfValue& sparse, Accessor& accessor);

  GltfDocument& document_;
  std::map<std::size_t, SharedAccessor> known_;
};

}  // namespace mpitrace
