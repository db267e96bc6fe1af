#include "common/formats/particles/frame.h"

#include <fmt/ranges.h>

#include <charconv>

#include "common/formats/limits.h"
#include "common/formats/text/words.h"
#include "common/math/elementary.h"

namespace mpitrace {

void add_label(std::map<Value, std::string>& labels, Value label, const std::string& text,
               std::string_view column) {
  const std::string& known = labels.try_emplace(label, text).first->second;
  if (known == text) return;
  throw InputError(fmt::format("{} and {} in its column {} have one hash; rename one of them",
                               in_quotes(known), in_quotes(text), in_quotes(column)));
}

void Column::add(const Column& other) {
  range.add(other.range);
  for (const auto& [label, text] : other.labels) add_label(labels, label, text, name);
  if (labels.size() > kMaxLabels) {
    throw InputError(fmt::format("its column {} is beyond the limit of {} different values",
                                 in_quotes(name), kMaxLabels));
  }
}

std::optional<std::size_t> find_column(const Columns& columns, std::string_view name) {
  auto found = std::ranges::find(columns, name, &Column::name);
  if (found == columns.end()) {
    found = std::ranges::find_if(
        columns, [&](const Column& column) { return equal_ignoring_case(column.name, name); });
  }
  return found == columns.end() ? std::nullopt
                                : std::optional<std::size_t>(found - columns.begin());
}

std::size_t require_column(const Columns& columns, std::string_view name) {
  if (const std::optional<std::size_t> index = find_column(columns, name)) return *index;
  std::vector<std::string> names;
  for (const Column& column : columns) names.push_back(printable(column.name));
  throw InputError(
      fmt::format("it has no column {}, only {}", in_quotes(name), fmt::join(names, ", ")));
}

Columns columns_of(const Frame& frame) {
  Columns columns = {{"x", ColumnKind::kReal, frame.origin.x},
                     {"y", ColumnKind::kReal, frame.origin.y},
                     {"z", ColumnKind::kReal, frame.origin.z}};
  for (const Field& field : frame.fields) {
    if (std::ranges::count(columns, field.name, &Column::name) == 0)
      columns.push_back({field.name, field.kind});
  }
  return columns;
}

Value label_of(std::string_view text) {
  Value number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc() && end == text.end() && number < kNamedLabelBit) return number;
  return static_cast<Value>(hash_of(text)) | kNamedLabelBit;
}

std::optional<Affine> cell_of(Vec3 lengths, Vec3 angles) {
  // Structures that come from no crystal have the unit cube.
  if (lengths == Vec3{1, 1, 1}) return std::nullopt;
  const auto cosine = [](double degrees) {
    return degrees == 90 ? 0 : portable::cos(radians(degrees));
  };
  const double sine = std::sqrt(1 - cosine(angles.z) * cosine(angles.z));
  const double x = cosine(angles.y);
  const double y = (cosine(angles.x) - x * cosine(angles.z)) / sine;
  return cell_of({{lengths.x, 0, 0},
                  Vec3{cosine(angles.z), sine, 0} * lengths.y,
                  Vec3{x, y, std::sqrt(1 - x * x - y * y)} * lengths.z,
                  {}});
}

std::optional<Affine> cell_of(const Affine& edges) {
  const double size = length(edges.x) + length(edges.y) + length(edges.z);
  return size > 0 && size + length(edges.origin) <= kMaxMagnitude ? std::optional(edges)
                                                                  : std::nullopt;
}

Vec3 origin_near(Vec3 position) {
  constexpr double kStep = 4096;
  // Adding zero turns a negative zero into a positive one.
  const auto rounded = [](double value) {
    return std::abs(value) <= kMaxMagnitude ? std::round(value / kStep) * kStep + 0.0 : 0;
  };
  return {rounded(position.x), rounded(position.y), rounded(position.z)};
}

}  // namespace mpitrace
