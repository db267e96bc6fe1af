#include "worker/kernel/item_buffer.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "worker/kernel/footprint.h"

namespace mpitrace {
namespace {

constexpr std::size_t kMaxListLength = 32;
// If a face's lists would be longer than this on average, all its rays are left to the BVH.
constexpr std::size_t kMaxEntriesPerCell = 24;

// The division of u into columns, or of v into rows. The outermost cells extend to the edge of the
// view.
struct CellAxis {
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

std::vector<Footprint> footprints_of(std::span<const ShapeHull> shapes, const BufferView& view,
                                     float max_origin) {
  std::vector<Footprint> footprints;
  footprints.reserve(shapes.size());
  for (const ShapeHull& shape : shapes) {
    if (auto footprint = Footprint::of(shape, view, max_origin * kBoxPadding)) {
      footprints.push_back(std::move(*footprint));
    }
  }
  return footprints;
}

// Returns the range of u or v that holds all but a few of the footprints. Outliers are ignored, so
// that a wide floor does not make the cells coarse.
Interval occupied_range(const std::vector<Footprint>& footprints, Interval Footprint::*side) {
  if (footprints.empty()) return {};
  std::vector<double> lows;
  std::vector<double> highs;
  for (std::size_t i = 0; i < footprints.size(); i += footprints.size() / 1024 + 1) {
    lows.push_back((footprints[i].*side).low);
    highs.push_back(-(footprints[i].*side).high);
  }
  const std::ptrdiff_t few = std::ssize(lows) / 200;
  std::nth_element(lows.begin(), lows.begin() + few, lows.end());
  std::nth_element(highs.begin(), highs.begin() + few, highs.end());
  return {lows[few], -highs[few]};
}

// An ItemBuffer under construction.
struct GrowingBuffer : ItemBuffer {
  std::vector<Cell> new_cells;
  std::vector<Link> new_links;

  ItemBuffer finish() {
    // The traversal reads one link past the end of a list, and a gather reads two at once.
    new_links.resize(new_links.size() + 2);
    cells = std::move(new_cells);
    links = std::move(new_links);
    return *this;
  }
};

// Rasterizes footprints into the cells of one face, and sorts each cell's list.
class FaceBuilder {
 public:
  FaceBuilder(const std::vector<Footprint>& footprints, CellAxis columns, CellAxis rows)
      : footprints_(footprints),
        columns_(columns),
        rows_(rows),
        ends_(static_cast<std::size_t>(columns.count) * rows.count + 1) {}

  void add_to(GrowingBuffer& buffer, std::size_t face) {
    if (!find_runs()) {
      columns_.count = rows_.count = 1;
      ends_ = {1, 1};
      entries_ = {{std::numeric_limits<float>::lowest(), ItemBuffer::kOverflow}};
    } else {
      fill_cells();
    }
    buffer.faces[face] = std::bit_cast<ItemBuffer::Face>(std::array{
        make_vec4f(Vec3{1, -columns_.start, -rows_.start} / rows_.step,
                   static_cast<double>(buffer.new_cells.size())),
        make_vec4f(Vec3{columns_.count - 1.0, rows_.count - 1.0, 1.0 * columns_.count})});
    buffer.new_links.reserve(buffer.new_links.size() + entries_.size() + 1);
    for (std::size_t cell = 0, first = 0; cell + 1 < ends_.size(); first = ends_[cell++]) {
      add_cell(std::span(entries_).subspan(first, ends_[cell] - first), buffer);
    }
  }

 private:
  struct CellRun {
    const Footprint* footprint;
    int row, first, last;
  };

  struct Entry {
    float depth;
    Ref shape;
  };

  // Finds the cells that each footprint covers in each row. Sets ends_ to where each cell's entries
  // start; fill_cells() advances it to where they end. Returns false if there are too many entries.
  bool find_runs() {
    std::size_t total = 0;
    for (const Footprint& footprint : footprints_) {
      for (int row = rows_.cell_at(footprint.v.low), last = rows_.cell_at(footprint.v.high);
           row <= last; ++row) {
        const Interval us = footprint.u_range(rows_.span_of(row));
        if (us.size() < 0) continue;
        const CellRun& run = runs_.emplace_back(
            CellRun{&footprint, row, columns_.cell_at(us.low), columns_.cell_at(us.high)});
        ++ends_[row * columns_.count + run.first];
        --ends_[row * columns_.count + run.last + 1];
        total += run.last - run.first + 1;
      }
      if (total > kMaxEntriesPerCell * ends_.size()) return false;
    }
    std::inclusive_scan(ends_.begin(), ends_.end(), ends_.begin());
    std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), 0U);
    entries_.resize(total);
    return true;
  }

  void fill_cells() {
    for (const auto& [footprint, row, first, last] : runs_) {
      const double row_part = footprint->row_term(rows_.span_of(row));
      for (int column = first; column <= last; ++column) {
        const auto depth =
            static_cast<float>(footprint->min_depth(columns_.span_of(column), row_part));
        entries_[ends_[row * columns_.count + column]++] = {
            // The depth stays below kEnd, and is moved forward to cover rounding errors.
            std::min(depth, 1e30F) * (depth > 0 ? 1 - kBoxPadding : 1 + kBoxPadding),
            footprint->ref};
      }
    }
  }

  // Sorts by counting the entries that are nearer than each entry, since a comparison sort's
  // branches cost several times as much. Depths are rounded down to make room for the entry's index
  // in the key, which keeps equal depths in order.
  static void sort_short(std::span<Entry> list) {
    using Keys = std::int32_t __attribute__((vector_size(16)));
    if (list.size() == 1) return;
    constexpr std::int32_t kIndexMask = kMaxListLength - 1;
    // This makes a float's bits sort as a signed integer, and is its own inverse.
    const auto ordered = [](std::int32_t bits) { return bits ^ (bits >> 31 & INT32_MAX); };
    std::array<std::int32_t, kMaxListLength + 4> keys;
    std::array<Ref, kMaxListLength> shapes;
    const auto count = static_cast<std::int32_t>(list.size());
    for (std::int32_t i = 0; i < count; ++i) {
      keys[i] = (ordered(std::bit_cast<std::int32_t>(list[i].depth)) & ~kIndexMask) | i;
      shapes[i] = list[i].shape;
    }
    for (std::int32_t first = 0; first < count; first += 4) {
      Keys four;
      std::memcpy(&four, &keys[first], sizeof four);
      Keys ranks{};
      for (std::int32_t i = 0; i < count; ++i) ranks -= keys[i] < four;
      for (std::int32_t i = first; i < std::min(count, first + 4); ++i) {
        list[ranks[i - first]] = {std::bit_cast<float>(ordered(keys[i] & ~kIndexMask)), shapes[i]};
      }
    }
  }

  static void add_cell(std::span<Entry> list, GrowingBuffer& buffer) {
    ItemBuffer::Cell& cell = buffer.new_cells.emplace_back();
    if (list.empty()) return;
    if (list.size() > kMaxListLength) {
      std::nth_element(list.begin(), list.begin() + kMaxListLength - 1, list.end(),
                       [](Entry a, Entry b) { return a.depth < b.depth; });
      list = list.first(kMaxListLength);
      list.back().shape = ItemBuffer::kOverflow;
    }
    sort_short(list);
    const auto link = [&](std::size_t i) {
      return ItemBuffer::Link{list[i].shape,
                              i + 1 < list.size() ? list[i + 1].depth : ItemBuffer::kEnd};
    };
    cell = {list[0].depth, link(0), static_cast<std::uint32_t>(buffer.new_links.size())};
    for (std::size_t i = 1; i < list.size(); ++i) buffer.new_links.push_back(link(i));
  }

  const std::vector<Footprint>& footprints_;
  CellAxis columns_;
  CellAxis rows_;
  std::vector<CellRun> runs_;
  std::vector<std::uint32_t> ends_;
  std::vector<Entry> entries_;
};

// Adds a face whose grid spans only the range that the footprints occupy. Its share of `cells` is
// the fraction of the shapes that it sees.
void add_fitted_face(std::span<const ShapeHull> shapes, const BufferView& view, double cells,
                     std::size_t face, GrowingBuffer& buffer) {
  constexpr double kMaxCellsAcross = 2048;
  constexpr double kFinestStep = 0x1p-16;
  const std::vector<Footprint> footprints = footprints_of(shapes, view, buffer.max_origin);
  const Interval us = occupied_range(footprints, &Footprint::u);
  const Interval vs = occupied_range(footprints, &Footprint::v);
  const double fraction =
      static_cast<double>(footprints.size() + 1) / static_cast<double>(shapes.size());
  const double step = std::max({std::sqrt(us.size() * vs.size() / (cells * fraction)),
                                std::max(us.size(), vs.size()) / kMaxCellsAcross, kFinestStep});
  const auto cell_axis = [&](Interval side, Interval occupied) {
    return CellAxis{side, occupied.low - step, step, static_cast<int>(occupied.size() / step) + 3};
  };
  FaceBuilder(footprints, cell_axis(view.u, us), cell_axis(view.v, vs)).add_to(buffer, face);
}

Affine into_axes(Vec3 u, Vec3 v, Vec3 depth, Vec3 origin) { return inverse({u, v, depth, origin}); }

// The shapes lie within a few units of the origin, and `eye` is in kernel space.
float max_origin_for(Vec3 eye) { return static_cast<float>(16 * std::max(1.0, max_abs(eye))); }

}  // namespace

ItemBuffer build_item_buffer(std::span<const ShapeHull> shapes, const ViewSpace& view_space,
                             const Camera& camera, Resolution size, double cells) {
  const Vec3 eye = view_space.space.point(camera.eye);
  GrowingBuffer buffer;
  buffer.max_origin = max_origin_for(eye);
  constexpr double kWidestSlope = 4;
  const double pixel = length(camera.right);
  const Vec3 u_axis = unit(camera.right);
  const Vec3 v_axis = unit(camera.down);
  const double pixel_aspect = length(camera.down) / pixel;
  const auto extent = [](double centre, int count, double step) {
    return Interval{(-0.5 - centre) * step, (count - 0.5 - centre) * step};
  };
  const BufferView view{into_axes(u_axis, v_axis, camera.forward, eye), false,
                        extent(camera.centre_x, size.width, pixel),
                        extent(camera.centre_y, size.height, pixel * pixel_aspect)};
  const bool too_wide = std::max(view.u.size(), view.v.size()) > 2 * kWidestSlope;
  const double start_depth = view_space.start_depth * view_space.space.scale;
  // The buffer needs rays that are aimed from the eye, a moderate angle of view, and starts within
  // max_origin.
  if (view_space.origin_depth != 0 || too_wide || start_depth * kWidestSlope > buffer.max_origin)
    return {};

  // A cell is a multiple of four pixels wide, so that a group's rays mostly get the same list.
  double step = 4 * pixel;
  const auto cell_axis = [&](Interval side) {
    return CellAxis{side, side.low, step, static_cast<int>(side.size() / step) + 1};
  };
  while (1.0 * cell_axis(view.u).count * cell_axis(view.v).count > cells) step *= 2;
  buffer.kind = ItemBuffer::Kind::kPerspective;
  buffer.axes = {make_vec4f(u_axis), make_vec4f(v_axis), make_vec4f(camera.forward)};
  buffer.start_depth = static_cast<float>(start_depth);
  FaceBuilder(footprints_of(shapes, view, buffer.max_origin), cell_axis(view.u), cell_axis(view.v))
      .add_to(buffer, 0);
  return buffer.finish();
}

ItemBuffer build_light_buffer(std::span<const ShapeHull> shapes, const KernelSpace& space,
                              const Light& light, Vec3 eye, double cells) {
  // Shadow rays must all aim at one point and stop by it. An area light's do not, nor does one that
  // starts inside a light body.
  if (light.radius > 0 || light.has_area()) return {};
  GrowingBuffer buffer;
  buffer.max_origin = max_origin_for(space.point(eye));
  if (light.kind == Light::Kind::kDirectional) {
    const Vec3 along = -light.position;
    const auto [u_axis, v_axis] = tangent_frame(along);
    const Interval view{-2 * buffer.max_origin, 2 * buffer.max_origin};
    buffer.kind = ItemBuffer::Kind::kParallel;
    buffer.axes = {make_vec4f(u_axis), make_vec4f(v_axis), make_vec4f(along)};
    add_fitted_face(shapes, {into_axes(u_axis, v_axis, along, {}), true, view, view}, cells, 0,
                    buffer);
    return buffer.finish();
  }

  buffer.kind = ItemBuffer::Kind::kCubeMap;
  const Vec4f at = buffer.axes[0] = make_vec4f(space.point(light.position));
  constexpr Vec3 kX{1, 0, 0};
  constexpr Vec3 kY{0, 1, 0};
  constexpr Vec3 kZ{0, 0, 1};
  // The axes of u, v and depth are in the order that MainAxis gives them.
  constexpr std::array<std::array<Vec3, 3>, 3> kAxes = {{{kY, kZ, kX}, {kX, kZ, kY}, {kX, kY, kZ}}};
  for (std::size_t face = 0; face < buffer.faces.size(); ++face) {
    const auto [u_axis, v_axis, along] = kAxes[face / 2];
    const Affine to_view =
        into_axes(u_axis, v_axis, face % 2 == 0 ? along : -along, {at.x, at.y, at.z});
    add_fitted_face(shapes, {to_view}, cells, face, buffer);
  }
  return buffer.finish();
}

}  // namespace mpitrace
