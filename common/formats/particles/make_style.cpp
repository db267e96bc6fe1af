#include "common/formats/particles/make_style.h"

#include <fmt/ranges.h>

#include <set>

#include "common/formats/particles/colour_maps.h"
#include "common/formats/particles/elements.h"
#include "common/formats/particles/make_selection.h"

namespace mpitrace {
namespace {

using ColumnList = std::vector<std::size_t>;

ColumnList label_columns(const Columns& columns, std::initializer_list<std::string_view> names) {
  ColumnList found;
  for (const std::string_view name : names) {
    const std::optional<std::size_t> index = find_column(columns, name);
    if (index && columns[*index].kind == ColumnKind::kLabel) found.push_back(*index);
  }
  return found;
}

// Returns the columns whose values may be the keys of a list of radii or colours.
ColumnList key_columns(const Columns& columns) {
  return label_columns(columns, {"type", "typelabel", "element"});
}

// Returns the one column that gives the radius by default, if there is any.
ColumnList default_radius_columns(const Columns& columns) {
  for (const char* name : {"radius", "diameter", "radii"}) {
    const std::optional<std::size_t> index = find_column(columns, name);
    if (index && columns[*index].kind != ColumnKind::kLabel) return {*index};
  }
  return label_columns(columns, {"element"});
}

// Returns red, green and blue, or else one column, or none for a plain colour.
ColumnList colour_columns(const std::string& colour_by, const Columns& columns) {
  if (equal_ignoring_case(colour_by, "none")) return {};
  if (!colour_by.empty()) return {require_column(columns, colour_by)};
  ColumnList found;
  for (const char* name : {"red", "green", "blue"}) {
    if (const std::optional<std::size_t> index = find_column(columns, name))
      found.push_back(*index);
  }
  if (found.size() == 3) return found;
  found = label_columns(columns, {"element", "type", "typelabel"});
  found.resize(std::min<std::size_t>(found.size(), 1));
  return found;
}

class StyleMaker {
 public:
  StyleMaker(const Looks& looks, const FirstFrame& first, const Columns& columns)
      : looks_(looks), first_(first), columns_(columns) {}

  StyledLooks make() && {
    style_.selection = make_selection(looks_.select, columns_);
    note_absent_values();
    choose_radii();
    choose_colours();
    return {std::move(style_), std::move(legend_), std::move(notes_)};
  }

 private:
  void note_absent_values() {
    for (const WrittenTerm& term : parse_selection(looks_.select)) {
      if (term.left.empty()) continue;
      const Column& column = first_.columns[require_column(columns_, term.left)];
      const bool tests_equality =
          term.op == Selection::Operator::kEqual || term.op == Selection::Operator::kUnequal;
      if (column.kind == ColumnKind::kLabel && tests_equality &&
          !column.labels.contains(label_in(column, term.right))) {
        notes_.push_back(
            fmt::format("select names the {} {}, which no particle of the first frame has",
                        printable(column.name), in_quotes(term.right)));
      }
    }
  }

  // Adds rules for the entries. A key applies to the first of the columns in which it occurs.
  template <class Result>
  void add_listed(const std::vector<std::pair<std::string, Result>>& entries,
                  const ColumnList& candidates, std::string_view look,
                  ParticleStyle::RuleLists<Result>& lists) {
    std::map<std::size_t, std::map<Value, Result>> by_column;
    constexpr std::size_t kMaxNamed = 10;
    std::size_t unknown = 0;
    for (const auto& entry : entries) {
      const auto has_key = [&](std::size_t index) {
        const Value label = label_in(columns_[index], entry.first);
        return columns_[index].labels.contains(label) ||
               first_.columns[index].labels.contains(label);
      };
      if (const auto found = std::ranges::find_if(candidates, has_key); found != candidates.end()) {
        by_column[*found][label_in(columns_[*found], entry.first)] = entry.second;
      } else if (++unknown <= kMaxNamed) {
        notes_.push_back(fmt::format("{} names {}, which is no particle's type or element", look,
                                     in_quotes(entry.first)));
      }
    }
    if (unknown > kMaxNamed)
      notes_.push_back(fmt::format("{} names {} more of that kind", look, unknown - kMaxNamed));
    std::for_each(candidates.rbegin(), candidates.rend(),
                  [&](std::size_t index) { add_rules(index, by_column[index], lists); });
  }

  template <class Result>
  static void add_rules(std::size_t column, const std::map<Value, Result>& results,
                        ParticleStyle::RuleLists<Result>& lists) {
    if (results.empty()) return;
    std::vector<LabelRule<Result>>& rules = lists.emplace_back();
    for (const auto& [label, result] : results)
      rules.push_back({static_cast<std::uint32_t>(column), label, result});
  }

  void choose_default_radii() {
    const ColumnList source = default_radius_columns(columns_);
    if (!source.empty() && columns_[source[0]].kind != ColumnKind::kLabel) {
      const bool is_diameter = equal_ignoring_case(columns_[source[0]].name, "diameter");
      style_.radius_column = {reader_of(columns_, source[0]), is_diameter ? 0.5 : 1};
      return;
    }
    style_.radius = first_.spacing > 0 ? static_cast<float>(first_.spacing / 2) : 1;
    if (source.empty()) return;
    std::map<Value, float> radii;
    std::vector<std::string> unknown;
    for (const auto& [label, symbol] : columns_[source[0]].labels) {
      const std::optional<float> radius = element_radius(symbol);
      radius ? void(radii[label] = *radius) : unknown.push_back(in_quotes(symbol));
    }
    add_rules(source[0], radii, style_.radius_rules);
    constexpr std::size_t kMostNamed = 5;
    unknown.resize(std::min(unknown.size(), kMostNamed));
    if (!unknown.empty()) {
      notes_.push_back(fmt::format("no element is known for {}, whose default radius is {:.3g}",
                                   fmt::join(unknown, ", "), style_.radius));
    }
  }

  void choose_radii() {
    const std::optional<ValueList<float>> radii = parse_radii(looks_.radius);
    if (!radii) {
      const std::size_t index = require_column(columns_, looks_.radius);
      if (columns_[index].kind == ColumnKind::kLabel &&
          columns_[index].range.high >= kNamedLabelBit)
        throw InputError(
            fmt::format("its column {} holds names, not radii", in_quotes(looks_.radius)));
      style_.radius_column = {reader_of(columns_, index)};
    } else {
      radii->for_all ? void(style_.radius = *radii->for_all) : choose_default_radii();
      add_listed(radii->by_label, key_columns(columns_), "radius", style_.radius_rules);
    }
    const auto covers_all = [&](const std::vector<LabelRule<float>>& rules) {
      return std::ranges::includes(rules, columns_[rules[0].column].labels, {},
                                   &LabelRule<float>::label, [](auto& each) { return each.first; });
    };
    // A radius that no particle gets must not widen their boxes.
    if (std::ranges::any_of(style_.radius_rules, covers_all)) style_.radius = 0;

    const auto scale = [&](float& radius) {
      radius *= looks_.radius_scale;
      if (radius >= kMaxParticleSize)
        throw InputError(fmt::format("a radius is beyond the limit of {:g}", kMaxParticleSize));
    };
    scale(style_.radius);
    for (std::vector<LabelRule<float>>& rules : style_.radius_rules) {
      for (LabelRule<float>& rule : rules) scale(rule.result);
    }
    if (!style_.radius_column) return;
    style_.radius_column->scale *= looks_.radius_scale;
    if (const Column& column = first_.columns[style_.radius_column->column.index];
        column.range.low <= 0)
      notes_.push_back(
          fmt::format("particles whose {} is not positive are not shown", printable(column.name)));
  }

  void colour_by_label(std::size_t index) {
    const Column& column = columns_[index];
    const auto own_colour = [&](const std::string& text) {
      return column.name == "element" ? element_colour(text) : std::nullopt;
    };
    std::set<std::string> names;
    for (const auto& [label, text] : first_.columns[index].labels) {
      if (label >= kNamedLabelBit && !own_colour(text)) names.insert(text);
    }
    std::map<std::string, std::size_t> places;
    for (const std::string& name : names) places.emplace(name, places.size());
    std::map<Value, PackedColour> colours;
    std::size_t from_palette = 0;
    std::set<PackedColour> used;
    for (const Column* source : {&first_.columns[index], &column}) {
      for (const auto& [label, text] : source->labels) {
        // A label that the first frame lacks must not depend on which others come with it.
        const std::size_t place =
            places.contains(text) ? places[text] : label + kPalette.size() - 1;
        colours[label] = own_colour(text).value_or(kPalette[place % kPalette.size()]);
        if (source == &column || own_colour(text)) continue;
        ++from_palette;
        used.insert(colours[label]);
      }
    }
    add_rules(index, colours, style_.colour_rules);
    if (used.size() < from_palette) {
      notes_.push_back(fmt::format("the palette has {} colours, so some values of {} share one",
                                   kPalette.size(), printable(column.name)));
    }
  }

  void colour_by_number(std::size_t index) {
    constexpr PackedColour kMissing = 0x808080;
    const Column& column = first_.columns[index];
    const ValueRange own = column.range.empty() ? ValueRange{0, 0} : column.range;
    const ValueRange range = looks_.colour_range.value_or(own);
    style_.colour = kMissing;
    style_.colour_columns = {{reader_of(columns_, index)}, range};
    legend_.colour_map = style_.colour_map = colours_of(looks_.colour_map);
    legend_.range = range;
    if (looks_.colour_range) {
      const auto [low, high] = std::minmax(range.low, range.high);
      if (own.high >= low && own.low <= high) return;
      notes_.push_back(fmt::format(
          "in the first frame, {} runs from {:.6g} to {:.6g}, which is all outside --colour-range",
          printable(column.name), own.low, own.high));
      return;
    }
    notes_.push_back(
        fmt::format("{} is coloured from {:.6g} to {:.6g}, its range in the first frame{}",
                    printable(column.name), range.low, range.high,
                    range.low == range.high ? "; give --colour-range for a wider one" : ""));
  }

  void colour_by_channels(const ColumnList& channels) {
    ValueRange values;
    for (const std::size_t index : channels) values.add(first_.columns[index].range);
    const bool are_fractions = columns_[channels[0]].kind == ColumnKind::kReal && values.high < 2;
    style_.colour_columns = {{reader_of(columns_, channels[0]), reader_of(columns_, channels[1]),
                              reader_of(columns_, channels[2])},
                             {0, are_fractions       ? 1.0
                                 : values.high < 256 ? 255.0
                                                     : 65535.0}};
  }

  bool may_show(std::size_t column, Value label) const {
    std::vector<ValueRange> ranges(columns_.size(), {-HUGE_VAL, HUGE_VAL});
    ranges[column] = {1.0 * label, 1.0 * label};
    return style_.selection.may_hold(ranges);
  }

  // Lists the first frame's labels with their colours, numbers before names.
  void list_keys() {
    std::map<std::tuple<std::uint32_t, Value, std::string>, PackedColour> keys;
    for (const std::vector<LabelRule<PackedColour>>& rules : style_.colour_rules) {
      for (const auto& [column, label, colour] : rules) {
        const std::map<Value, std::string>& labels = first_.columns[column].labels;
        if (labels.contains(label) && may_show(column, label))
          keys[{column, std::min(label, kNamedLabelBit), labels.at(label)}] = colour;
      }
    }
    for (const auto& [key, colour] : keys)
      legend_.keys.emplace_back(std::get<std::string>(key), colour);
  }

  void choose_colours() {
    constexpr PackedColour kWhite = 0xffffff;
    const ValueList<PackedColour> listed = parse_colours(looks_.colours);
    const ColumnList source = colour_columns(looks_.colour_by, columns_);
    style_.colour = listed.for_all.value_or(looks_.colour_by.empty() ? kPalette[0] : kWhite);
    const bool has_one = source.size() == 1;
    const bool is_mapped = has_one && (columns_[source[0]].kind != ColumnKind::kLabel);
    ColumnList keyed = key_columns(columns_);
    if (has_one && !is_mapped) {
      // In an XYZ file, a type is an element too, and the legend should list it once.
      std::erase(keyed, source[0]);
      keyed.insert(keyed.begin(), source[0]);
    }
    if (is_mapped) {
      colour_by_number(source[0]);
    } else if (!listed.for_all && !source.empty()) {
      has_one ? colour_by_label(source[0]) : colour_by_channels(source);
    }
    if (!is_mapped && (looks_.colour_range || looks_.colour_map != Looks().colour_map))
      notes_.emplace_back(
          "colour-map and colour-range have no effect: they are for colour-by with a quantity, not "
          "a type or a name");
    add_listed(listed.by_label, keyed, "colours", style_.colour_rules);
    if (has_one) legend_.title = columns_[source[0]].name;
    list_keys();
  }

  const Looks& looks_;
  const FirstFrame& first_;
  const Columns& columns_;
  ParticleStyle style_;
  Legend legend_;
  std::vector<std::string> notes_;
};

}  // namespace

Columns columns_for(const Looks& looks, const Columns& available,
                    const std::vector<std::string>& also) {
  std::set<std::size_t> needed = {0, 1, 2};
  const auto need = [&](const ColumnList& list) { needed.insert(list.begin(), list.end()); };
  for (const std::string& name : also) need({require_column(available, name)});
  need(colour_columns(looks.colour_by, available));
  const std::optional<ValueList<float>> radii = parse_radii(looks.radius);
  if (!radii) need({require_column(available, looks.radius)});
  if (radii && !radii->for_all) need(default_radius_columns(available));
  if ((radii && !radii->by_label.empty()) || !parse_colours(looks.colours).by_label.empty())
    need(key_columns(available));
  for (const WrittenTerm& term : parse_selection(looks.select)) {
    if (term.left.empty()) continue;
    const std::size_t left = require_column(available, term.left);
    need({left, right_column(term, available[left], available).value_or(left)});
  }
  Columns columns;
  for (const std::size_t index : needed) columns.push_back(available[index]);
  return columns;
}

std::vector<std::string> default_columns(const Columns& available) {
  std::vector<std::string> names;
  for (const ColumnList& list :
       {colour_columns({}, available), default_radius_columns(available), key_columns(available)}) {
    for (const std::size_t index : list) names.push_back(available[index].name);
  }
  return names;
}

StyledLooks make_style(const Looks& looks, const FirstFrame& first, const Columns& columns) {
  return StyleMaker(looks, first, columns).make();
}

}  // namespace mpitrace
