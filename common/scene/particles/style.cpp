#include "common/scene/particles/style.h"

namespace mpitrace {
namespace {

// The kernel squares lengths in floats.
constexpr float kMaxParticleSize = 1e17F;

template <class Result>
void apply_rules(const ParticleStyle::RuleLists<Result>& lists, const RowSpan& rows,
                 Particle* particles, Result Particle::*field) {
  for (const std::vector<LabelRule<Result>>& rules : lists) {
    const std::uint32_t column = rules[0].column;
    for (std::size_t i = 0, count = rows.size(); i < count; ++i) {
      const auto rule =
          std::ranges::lower_bound(rules, rows[i][column], {}, &LabelRule<Result>::label);
      if (rule != rules.end() && rule->label == rows[i][column]) particles[i].*field = rule->result;
    }
  }
}

void apply_colour_columns(const ParticleStyle& style, const ParticleStyle::ColourColumns& source,
                          const RowSpan& rows, Particle* particles) {
  const auto& [columns, range] = source;
  const double last = style.colour_map.empty() ? 255 : style.colour_map.size() - 1;
  const double scale = last / (range.high - range.low);
  // A range of one value, or a missing channel, gives the middle level.
  const auto level_of = [&, low = range.low](double number) {
    const double level = (number - low) * scale;
    return static_cast<PackedColour>(
        static_cast<float>(std::isnan(level) ? last / 2 : std::clamp(level, 0.0, last)) + 0.4999F);
  };
  for (std::size_t i = 0, count = rows.size(); i < count; ++i) {
    const double first = columns[0](rows[i]);
    if (std::isnan(first)) continue;
    particles[i].colour = !style.colour_map.empty()
                              ? style.colour_map[level_of(first)]
                              : level_of(first) << 16U | level_of(columns[1](rows[i])) << 8U |
                                    level_of(columns[2](rows[i]));
  }
}

}  // namespace

void ParticleStyle::apply(const RowSpan& rows, Particle* particles) const {
  const std::size_t count = rows.size();
  for (std::size_t i = 0; i < count; ++i) {
    const Value* row = rows[i];
    particles[i] = {{real_of(row[0]), real_of(row[1]), real_of(row[2])},
                    radius_column
                        ? static_cast<float>(radius_column->column(row) * radius_column->scale)
                        : radius,
                    colour};
  }
  if (colour_columns) apply_colour_columns(*this, *colour_columns, rows, particles);
  apply_rules(radius_rules, rows, particles, &Particle::radius);
  apply_rules(colour_rules, rows, particles, &Particle::colour);

  const std::vector<std::uint8_t> selected = selection.flags(rows);
  for (std::size_t i = 0; i < count; ++i) {
    auto& [centre, size, unused] = particles[i];
    const float reach = std::abs(centre[0]) + std::abs(centre[1]) + std::abs(centre[2]) + size;
    size = selected[i] != 0 && size > 0 && reach < kMaxParticleSize ? size : 0;
  }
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
