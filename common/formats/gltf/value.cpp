#include "common/formats/gltf/value.h"

#include <nlohmann/json.hpp>

#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

bool is_whole(const nlohmann::json& value) {
  if (!value.is_number()) return false;
  const auto number = value.get<double>();
  return number >= 0 && number < 0x1p40 && number == std::floor(number);
}

// Returns a phrase such as "an accessor" for the name of a list, which may be empty.
std::string one_of(std::string_view list) {
  if (list.empty()) return "something";
  list.remove_suffix(list == "meshes" ? 2 : 1);
  return fmt::format("{} {}", list[0] == 'a' || list[0] == 'i' ? "an" : "a", list);
}

}  // namespace

void GltfValue::note_wrong_type() const {
  model_->leave_out(fmt::format("a malformed {}", in_quotes(name_)));
}

bool GltfValue::is(bool has_type) const {
  if (*this && !has_type) note_wrong_type();
  return has_type;
}

GltfValue GltfValue::operator[](const std::string& key) const {
  if (!is(*this && value_->is_object())) return {nullptr, {}, *model_};
  const auto found = value_->find(key);
  if (found == value_->end() || found->is_null()) return {nullptr, {}, *model_};
  return {&*found, found.key(), *model_};
}

GltfValue GltfValue::required(const std::string& key) const {
  if (const GltfValue member = (*this)[key]) return member;
  throw InputError(
      fmt::format("it is no sound glTF: '{}' is missing in {}", key, in_quotes(name_)));
}

std::vector<GltfValue> GltfValue::members() const {
  std::vector<GltfValue> all;
  if (!is(*this && value_->is_object())) return all;
  for (auto at = value_->begin(); at != value_->end(); ++at)
    all.emplace_back(&*at, at.key(), *model_);
  return all;
}

std::vector<GltfValue> GltfValue::elements() const {
  std::vector<GltfValue> all;
  for (std::size_t i = 0; i < size(); ++i) all.push_back(element(i));
  return all;
}

std::size_t GltfValue::size() const { return is(*this && value_->is_array()) ? value_->size() : 0; }

GltfValue GltfValue::element(std::size_t index) const {
  return {index < size() ? &(*value_)[index] : nullptr, name_, *model_};
}

double GltfValue::number(double otherwise) const {
  return is(*this && value_->is_number()) ? value_->get<double>() : otherwise;
}

bool GltfValue::flag() const { return is(*this && value_->is_boolean()) && value_->get<bool>(); }

std::string_view GltfValue::text(std::string_view otherwise) const {
  if (!is(*this && value_->is_string())) return otherwise;
  return value_->get_ref<const std::string&>();
}

std::size_t GltfValue::whole(std::size_t otherwise) const {
  if (!*this) return otherwise;
  if (!is_whole(*value_))
    throw InputError(fmt::format("it is no sound glTF: {} is no count", in_quotes(name_)));
  return static_cast<std::size_t>(value_->get<double>());
}

std::size_t GltfValue::index_in(const GltfValue& list) const {
  if (!*this || !is_whole(*value_) || whole() >= list.size())
    throw InputError(
        fmt::format("{} names {} that is not there", in_quotes(name_), one_of(list.name_)));
  return whole();
}

}  // namespace mpitrace
