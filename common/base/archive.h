#pragma once

#include <boost/serialization/binary_object.hpp>
#include <cstdint>
#include <type_traits>
#include <vector>

// Helpers that put the scene and the messages into Boost's binary archives. Those archives hold
// values as they lie in memory, so all ranks must have the same byte order and word size, and no
// stored file uses them.
namespace mpitrace {

template <class Field>
inline constexpr bool kIsTrivialVector = false;
template <class Element, class Allocator>
inline constexpr bool kIsTrivialVector<std::vector<Element, Allocator>> =
    std::is_trivially_copyable_v<Element>;

// Trivially copyable values, and vectors of them, travel as raw bytes, which is four times faster
// than field by field.
template <class Archive, class Field>
void transfer_one(Archive& archive, Field& field) {
  using boost::serialization::make_binary_object;
  if constexpr (std::is_trivially_copyable_v<Field>) {
    archive& make_binary_object(&field, sizeof field);
  } else if constexpr (kIsTrivialVector<Field>) {
    std::uint64_t count = field.size();
    archive& count;
    if constexpr (Archive::is_loading::value) field.resize(count);
    archive& make_binary_object(field.data(), count * sizeof(typename Field::value_type));
  } else {
    archive& field;
  }
}

// Saves or loads the fields, depending on the archive's direction.
template <class Archive, class... Fields>
void transfer(Archive& archive, Fields&... fields) {
  (transfer_one(archive, fields), ...);
}

}  // namespace mpitrace
