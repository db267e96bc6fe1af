#pragma once

#include <algorithm>
#include <array>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "common/formats/assets/model_file.h"

namespace mpitrace {

// A view of a value in a glTF file's JSON, which may be absent. A value of the wrong type counts as
// absent, with a note.
class GltfValue {
 public:
  GltfValue(const nlohmann::json* value, std::string_view name, ModelFile& model)
      : value_(value), name_(name), model_(&model) {}

  explicit operator bool() const { return value_ != nullptr; }
  std::string_view name() const { return name_; }

  GltfValue operator[](const std::string& key) const;
  GltfValue extension(const std::string& key) const { return (*this)["extensions"][key]; }
  // Throws InputError if the member is absent.
  GltfValue required(const std::string& key) const;
  // This returns an object's members, and the next three an array's elements.
  std::vector<GltfValue> members() const;
  std::vector<GltfValue> elements() const;
  std::size_t size() const;
  GltfValue element(std::size_t index) const;

  double number(double otherwise) const;
  bool flag() const;
  std::string_view text(std::string_view otherwise = {}) const;

  template <std::size_t N>
  std::array<double, N> numbers(std::array<double, N> otherwise) const {
    if (*this && size() != N) note_wrong_type();
    for (std::size_t i = 0; i < std::min(N, size()); ++i)
      otherwise[i] = element(i).number(otherwise[i]);
    return otherwise;
  }

  // Returns a count, an offset or a code, which is under 2^40. Throws InputError.
  std::size_t whole(std::size_t otherwise = 0) const;
  // Returns an index into `list`. Throws InputError.
  std::size_t index_in(const GltfValue& list) const;

 private:
  // Returns whether the value is there and `has_type`.
  bool is(bool has_type) const;
  void note_wrong_type() const;

  const nlohmann::json* value_;
  // This is the key of the value, or of the array that holds it.
  std::string_view name_;
  ModelFile* model_;
};

}  // namespace mpitrace
