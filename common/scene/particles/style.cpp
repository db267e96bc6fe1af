#include "common/scene/particles/style.h"

#include <cstring>

namespace mpitrace {
namespace {

// The binary search takes no branch that depends on the label, since types often come at random.
template <class Result>
void apply_rules(const ParticleStyle::RuleLists<Result>& lists, const RowSpan rows,
                 Particle* particles, Result Particle::*field) {
  for (const std::span<const LabelRule<Result>> rules : lists) {
    const std::uint32_t column = rules[0].column;
    for (std::size_t i = 0, count = rows.size(); i < count; ++i) {
      const Value label = rows[i][column];
      const LabelRule<Result>* rule = rules.data();
      for (std::size_t left = rules.size(); left > 1; left -= left / 2)
        rule += rule[left / 2].label <= label ? left / 2 : 0;
      if (rule->label == label) particles[i].*field = rule->result;
    }
  }
}

void apply_colour_columns(const ParticleStyle::ColourColumns source,
                          const std::span<const PackedColour> map, const RowSpan rows,
                          Particle* particles) {
  const auto& [columns, range] = source;
  const double last = map.empty() ? 255 : map.size() - 1;
  const double scale = range.high == range.low ? 0 : last / (range.high - range.low);
  // A range of one value gives the middle level.
  const double first = scale == 0 ? last / 2 : 0.5;
  const auto level_of = [&, low = range.low](double number) {
    const double level = (number - low) * scale + first;
    return static_cast<PackedColour>(std::min(level > 0 ? level : 0, last));
  };
  for (std::size_t i = 0, count = rows.size(); i < count; ++i) {
    const double number = columns[0](rows[i]);
    if (std::isnan(number)) continue;
    particles[i].colour = !map.empty()
                              ? map[level_of(number)]
                              : level_of(number) << 16U | level_of(columns[1](rows[i])) << 8U |
                                    level_of(columns[2](rows[i]));
  }
}

}  // namespace

void ParticleStyle::apply(const RowSpan rows, Particle* particles) const {
  const std::size_t count = rows.size();
  const float plain_radius = radius;
  const PackedColour plain_colour = colour;
  for (std::size_t i = 0; i < count; ++i) {
    std::memcpy(&particles[i].centre, rows[i], sizeof particles[i].centre);
    particles[i].radius = plain_radius;
    particles[i].colour = plain_colour;
  }
  if (const std::optional<RadiusColumn> source = radius_column) {
    for (std::size_t i = 0; i < count; ++i) {
      const double size = source->column(rows[i]) * source->scale;
      particles[i].radius = size > 0 && size < kMaxParticleSize ? static_cast<float>(size) : 0;
    }
  }
  if (colour_columns) apply_colour_columns(*colour_columns, colour_map, rows, particles);
  apply_rules(radius_rules, rows, particles, &Particle::radius);
  apply_rules(colour_rules, rows, particles, &Particle::colour);

  if (selection.terms.empty()) return;
  const std::vector<std::uint8_t> selected = selection.flags(rows);
  for (std::size_t i = 0; i < count; ++i) particles[i].radius *= selected[i];
}

double ParticleStyle::max_radius(std::span<const ValueRange> ranges) const {
  double largest = radius;
  if (radius_column)
    largest = std::max(0.0, ranges[radius_column->column.index].high) * radius_column->scale;
  for (const std::vector<LabelRule<float>>& rules : radius_rules) {
    for (const auto& [column, label, result] : rules) {
      if (label >= ranges[column].low && label <= ranges[column].high)
        largest = std::max<double>(largest, result);
    }
  }
  return std::min<double>(largest, kMaxParticleSize);
}

}  // namespace mpitrace
