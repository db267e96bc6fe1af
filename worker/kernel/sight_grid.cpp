#include "worker/kernel/sight_grid.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "worker/kernel/footprint.h"

namespace mpitrace {
namespace {

constexpr std::size_t kLongestList = 32;
// Shapes that pile up deeper than this, on average, are the BVH's business.
constexpr std::size_t kMostEntriesACell = 24;

// A row or a column of cells. The outermost reach to the edge of the view.
struct Ruler {
  Interval view;
  double start = 0;
  double step = 1;
  int count = 1;

  int cell_at(double value) const {
    return static_cast<int>(std::clamp((value - start) / step, 0.0, count - 1.0));
  }
  Interval span_of(int cell) const {
    return {cell == 0 ? view.low : start + cell * step,
            cell == count - 1 ? view.high : start + (cell + 1) * step};
  }
};

std::vector<Footprint> footprints(std::span<const ShapeHull> shapes, const Outlook& outlook) {
  std::vector<Footprint> prints;
  prints.reserve(shapes.size());
  for (const ShapeHull& shape : shapes) {
    if (auto print = Footprint::of(shape, outlook, SightGrid::kReach * kBoxPadding)) {
      prints.push_back(std::move(*print));
    }
  }
  return prints;
}

// Where all but a few of the footprints lie: a wide floor must not thin out the cells.
Interval busy_part(const std::vector<Footprint>& prints, Interval Footprint::*side) {
  if (prints.empty()) return {};
  std::vector<double> lows;
  std::vector<double> highs;
  for (std::size_t i = 0; i < prints.size(); i += prints.size() / 1024 + 1) {
    lows.push_back((prints[i].*side).low);
    highs.push_back(-(prints[i].*side).high);
  }
  const std::ptrdiff_t few = std::ssize(lows) / 200;
  std::nth_element(lows.begin(), lows.begin() + few, lows.end());
  std::nth_element(highs.begin(), highs.begin() + few, highs.end());
  return {lows[few], -highs[few]};
}

// A grid whose lists still grow.
struct GridDraft : SightGrid {
  std::vector<Cell> new_cells;
  std::vector<Link> new_links;

  SightGrid finish() {
    // A list's walker reads one link ahead.
    new_links.emplace_back();
    cells = std::move(new_cells);
    links = std::move(new_links);
    return *this;
  }
};

class FaceBuilder {
 public:
  FaceBuilder(const std::vector<Footprint>& prints, Ruler columns, Ruler rows)
      : prints_(prints),
        columns_(columns),
        rows_(rows),
        ends_(static_cast<std::size_t>(columns.count) * rows.count + 1) {}

  void add_to(GridDraft& grid, std::size_t face) {
    if (!find_spans()) {
      columns_.count = rows_.count = 1;
      ends_ = {1, 1};
      entries_ = {{std::numeric_limits<float>::lowest(), SightGrid::kCrowded}};
    } else {
      fill_cells();
    }
    grid.faces[face] = std::bit_cast<SightGrid::Face>(
        std::array{make_row(Vec3{1, -columns_.start, -rows_.start} / rows_.step,
                            static_cast<double>(grid.new_cells.size())),
                   make_row(Vec3{columns_.count - 1.0, rows_.count - 1.0, 1.0 * columns_.count})});
    grid.new_links.reserve(grid.new_links.size() + entries_.size() + 1);
    for (std::size_t cell = 0, first = 0; cell + 1 < ends_.size(); first = ends_[cell++]) {
      add_cell(std::span(entries_).subspan(first, ends_[cell] - first), grid);
    }
  }

 private:
  struct Span {
    const Footprint* print;
    int row, first, last;
  };

  struct Entry {
    float depth;
    Ref shape;
  };

  // Leaves in ends_ where each cell's entries start. Returns false if they are too many.
  bool find_spans() {
    std::size_t total = 0;
    for (const Footprint& print : prints_) {
      for (int row = rows_.cell_at(print.v.low), last = rows_.cell_at(print.v.high); row <= last;
           ++row) {
        const Interval us = print.u_over(rows_.span_of(row));
        if (us.size() < 0) continue;
        const Span& span = spans_.emplace_back(
            Span{&print, row, columns_.cell_at(us.low), columns_.cell_at(us.high)});
        ++ends_[row * columns_.count + span.first];
        --ends_[row * columns_.count + span.last + 1];
        total += span.last - span.first + 1;
      }
      if (total > kMostEntriesACell * ends_.size()) return false;
    }
    std::inclusive_scan(ends_.begin(), ends_.end(), ends_.begin());
    std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), 0U);
    entries_.resize(total);
    return true;
  }

  void fill_cells() {
    for (const auto& [print, row, first, last] : spans_) {
      const double front = print->front_over(rows_.span_of(row));
      for (int column = first; column <= last; ++column) {
        const auto depth = static_cast<float>(print->least_depth(columns_.span_of(column), front));
        entries_[ends_[row * columns_.count + column]++] = {
            std::min(depth, 1e30F) * (depth > 0 ? 1 - kBoxPadding : 1 + kBoxPadding), print->ref};
      }
    }
  }

  // Counts the nearer entries for each, since a sort's branches cost several times as much. Depths
  // are rounded down to make room for their places, which keeps equals in order.
  static void sort_short(std::span<Entry> list) {
    using Keys = std::int32_t __attribute__((vector_size(16)));
    if (list.size() == 1) return;
    constexpr std::int32_t kPlaceBits = kLongestList - 1;
    const auto ordered = [](std::int32_t bits) { return bits ^ (bits >> 31 & INT32_MAX); };
    std::array<std::int32_t, kLongestList + 4> keys;
    std::array<Ref, kLongestList> shapes;
    const auto count = static_cast<std::int32_t>(list.size());
    for (std::int32_t i = 0; i < count; ++i) {
      keys[i] = (ordered(std::bit_cast<std::int32_t>(list[i].depth)) & ~kPlaceBits) | i;
      shapes[i] = list[i].shape;
    }
    for (std::int32_t first = 0; first < count; first += 4) {
      Keys four;
      std::memcpy(&four, &keys[first], sizeof four);
      Keys ranks{};
      for (std::int32_t i = 0; i < count; ++i) ranks -= keys[i] < four;
      for (std::int32_t i = first; i < std::min(count, first + 4); ++i) {
        list[ranks[i - first]] = {std::bit_cast<float>(ordered(keys[i] & ~kPlaceBits)), shapes[i]};
      }
    }
  }

  static void add_cell(std::span<Entry> list, GridDraft& grid) {
    SightGrid::Cell& cell = grid.new_cells.emplace_back();
    if (list.empty()) return;
    if (list.size() > kLongestList) {
      std::nth_element(list.begin(), list.begin() + kLongestList - 1, list.end(),
                       [](Entry a, Entry b) { return a.depth < b.depth; });
      list = list.first(kLongestList);
      list.back().shape = SightGrid::kCrowded;
    }
    sort_short(list);
    const auto link = [&](std::size_t i) {
      return SightGrid::Link{list[i].shape,
                             i + 1 < list.size() ? list[i + 1].depth : SightGrid::kEnd};
    };
    cell = {list[0].depth, link(0), static_cast<std::uint32_t>(grid.new_links.size())};
    for (std::size_t i = 1; i < list.size(); ++i) grid.new_links.push_back(link(i));
  }

  const std::vector<Footprint>& prints_;
  Ruler columns_;
  Ruler rows_;
  std::vector<Span> spans_;
  std::vector<std::uint32_t> ends_;
  std::vector<Entry> entries_;
};

void add_fitted_face(std::span<const ShapeHull> shapes, const Outlook& outlook, double cells,
                     std::size_t face, GridDraft& grid) {
  constexpr double kMostCellsAcross = 2048;
  constexpr double kFinestStep = 0x1p-16;
  const std::vector<Footprint> prints = footprints(shapes, outlook);
  const Interval us = busy_part(prints, &Footprint::u);
  const Interval vs = busy_part(prints, &Footprint::v);
  const double share = static_cast<double>(prints.size() + 1) / static_cast<double>(shapes.size());
  const double step = std::max({std::sqrt(us.size() * vs.size() / (cells * share)),
                                std::max(us.size(), vs.size()) / kMostCellsAcross, kFinestStep});
  const auto ruler = [&](Interval view, Interval busy) {
    return Ruler{view, busy.low - step, step, static_cast<int>(busy.size() / step) + 3};
  };
  FaceBuilder(prints, ruler(outlook.u, us), ruler(outlook.v, vs)).add_to(grid, face);
}

Affine into_axes(Vec3 u, Vec3 v, Vec3 depth, Vec3 origin) { return inverse({u, v, depth, origin}); }

}  // namespace

SightGrid grid_from_eye(std::span<const ShapeHull> shapes, const KernelSpace& space,
                        const Camera& camera, Resolution size, double cells) {
  constexpr double kWidestSlope = 4;
  const double pixel = length(camera.right);
  const Vec3 u_axis = unit(camera.right);
  const Vec3 v_axis = unit(camera.down);
  const double stretch = length(camera.down) / pixel;
  const auto view = [](double centre, int count, double step) {
    return Interval{(-0.5 - centre) * step, (count - 0.5 - centre) * step};
  };
  const Outlook outlook{into_axes(u_axis, v_axis, camera.forward, {}), false,
                        view(camera.centre_x, size.width, pixel),
                        view(camera.centre_y, size.height, pixel * stretch)};
  const bool too_wide = std::max(outlook.u.size(), outlook.v.size()) > 2 * kWidestSlope;
  const double start_depth = space.start_depth * space.scale;
  if (space.origin_depth != 0 || too_wide || start_depth * kWidestSlope > SightGrid::kReach)
    return {};

  // Cells of whole groups of pixels give all of a group's rays the same list.
  double step = 4 * pixel;
  const auto ruler = [&](Interval side) {
    return Ruler{side, side.low, step, static_cast<int>(side.size() / step) + 1};
  };
  while (1.0 * ruler(outlook.u).count * ruler(outlook.v).count > cells) step *= 2;
  GridDraft grid;
  grid.kind = SightGrid::Kind::kAhead;
  grid.axes = {make_row(u_axis), make_row(v_axis), make_row(camera.forward)};
  grid.start_depth = static_cast<float>(start_depth);
  FaceBuilder(footprints(shapes, outlook), ruler(outlook.u), ruler(outlook.v)).add_to(grid, 0);
  return grid.finish();
}

SightGrid grid_from_light(std::span<const ShapeHull> shapes, const KernelSpace& space,
                          const Light& light, double cells) {
  // From inside a light's body, shadow rays pass beyond its centre.
  if (light.radius > 0 || light.is_soft()) return {};
  GridDraft grid;
  if (light.kind == Light::Kind::kDirectional) {
    const Vec3 along = -light.position;
    const auto [u_axis, v_axis] = cross_axes(along);
    const Interval view{-2 * SightGrid::kReach, 2 * SightGrid::kReach};
    grid.kind = SightGrid::Kind::kParallel;
    grid.axes = {make_row(u_axis), make_row(v_axis), make_row(along)};
    add_fitted_face(shapes, {into_axes(u_axis, v_axis, along, {}), true, view, view}, cells, 0,
                    grid);
    return grid.finish();
  }

  grid.kind = SightGrid::Kind::kAllAround;
  const Row at = grid.axes[0] = make_row(space.point(light.position));
  constexpr Vec3 kX{1, 0, 0};
  constexpr Vec3 kY{0, 1, 0};
  constexpr Vec3 kZ{0, 0, 1};
  // As MainAxis orders them.
  constexpr std::array<std::array<Vec3, 3>, 3> kAxes = {{{kY, kZ, kX}, {kX, kZ, kY}, {kX, kY, kZ}}};
  for (std::size_t face = 0; face < grid.faces.size(); ++face) {
    const auto [u_axis, v_axis, along] = kAxes[face / 2];
    const Affine into =
        into_axes(u_axis, v_axis, face % 2 == 0 ? along : -along, {at.x, at.y, at.z});
    add_fitted_face(shapes, {into}, cells, face, grid);
  }
  return grid.finish();
}

}  // namespace mpitrace
