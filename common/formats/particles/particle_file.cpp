#include "common/formats/particles/particle_file.h"

#include <fmt/ranges.h>

#include <numeric>

#include "common/formats/limits.h"

namespace mpitrace {
namespace {

// LAMMPS dumps atoms in any order, but writes DCD and XTC files in the order of their ids. Returns
// each record's place in that order, or nothing if the records are taken as they come.
std::vector<std::uint32_t> order_by_id(const ParticleFile& file, const Frame& frame, int threads) {
  Columns columns = columns_of(frame);
  const std::optional<std::size_t> id = find_column(columns, "id");
  if (file.format != ParticleFormat::kLammps || !id) return {};
  columns = {columns[0], columns[1], columns[2], columns[*id]};
  std::vector<std::pair<Value, std::uint32_t>> ids;
  read_rows(file.path, frame, threads, columns, [&](const RowValues& rows) {
    for (std::size_t i = kPositionColumns; i < rows.size(); i += columns.size())
      ids.emplace_back(rows[i], ids.size());
  });
  std::ranges::sort(ids);
  std::vector<std::uint32_t> order(ids.size());
  for (std::uint32_t place = 0; place < ids.size(); ++place) order[ids[place].second] = place;
  return order;
}

std::string describe_mismatch(const ParticleFile& file, std::uint64_t coordinates,
                              std::uint64_t atoms) {
  return fmt::format("it has {}, but {} has {}", counted(coordinates, "atom"),
                     printable(file.path.string()), atoms);
}

std::vector<Position> read_coordinates(const std::filesystem::path& path, const Frame& frame) {
  std::vector<Position> positions =
      (frame.layout == Records::kDcd ? read_dcd : read_xtc)(path, frame);
  const auto is_bad = [](const Position& at) {
    return !(std::abs(at[0]) + std::abs(at[1]) + std::abs(at[2]) <= kMaxMagnitude);
  };
  if (const auto bad = std::ranges::find_if(positions, is_bad); bad != positions.end()) {
    throw InputError(fmt::format("in frame {}, the position of atom {} is not a finite number",
                                 frame.number, bad - positions.begin() + 1));
  }
  return positions;
}

}  // namespace

Trajectory::Trajectory(ParticleFile its_file, int only_frame, IndexRequest request)
    : file(std::move(its_file)) {
  if (only_frame != Looks::kAllFrames) {
    const int wanted = only_frame == Looks::kLastFrame ? kMaxFrameNumber : only_frame;
    request.wanted = {wanted, wanted};
  }
  IndexRequest of_atoms = request;
  if (!file.coordinates.empty()) of_atoms.wanted = {1, 1};
  atoms = naming_file(file.path, [&] { return index_frames(file.path, file.format, of_atoms); });
  if (!file.coordinates.empty()) {
    const std::uint64_t count = atoms.first().records;
    request.check_count = [&](std::uint64_t own) {
      if (own != count) throw InputError(describe_mismatch(file, own, count));
    };
    coordinates =
        naming_file(file.coordinates, [&] { return index_coordinates(file.coordinates, request); });
  }
  fixed_frame = only_frame == Looks::kLastFrame ? frames() : only_frame;
  if (fixed_frame > frames()) {
    refuse_file(
        file.path_of_frames(),
        fmt::format("it has no frame {}, only {}", fixed_frame,
                    counted(frames(), index().cut_short.empty() ? "frame" : "whole frame")));
  }
}

FramePlace Trajectory::first_place() const {
  return {atoms.first(), coordinates ? std::optional(coordinates->first()) : std::nullopt};
}

FramePlace Trajectory::place_of(int number) const {
  const Frame& frame = shown_at(number);
  return coordinates ? FramePlace{atoms.first(), frame} : FramePlace{frame};
}

std::vector<InputFile> Trajectory::inputs_of(int number) const {
  const std::uint64_t own = shown_at(number).hash;
  std::vector<InputFile> inputs = {
      {file.path_of_frames(), hash_of(std::to_string(own), index().first().hash), true}};
  if (coordinates) inputs.push_back({file.path, atoms.first().hash, true});
  return inputs;
}

std::string Trajectory::describe_cut() const {
  const std::string name = printable(file.path_of_frames().string());
  if (!index().cut_short.empty()) {
    return fmt::format("frame {} of {} is cut short, and is left out: {}", frames() + 1, name,
                       index().cut_short);
  }
  return index().doubt.empty() ? "" : fmt::format("{} may be cut short: {}", name, index().doubt);
}

Columns columns_in(const ParticleFile& file, const FramePlace& place, const Columns& wanted) {
  const Columns available = columns_of(place.atoms);
  Columns columns;
  for (const Column& column : wanted) {
    const auto found = std::ranges::find(available, column.name, &Column::name);
    if (found == available.end() ||
        (found->kind == ColumnKind::kLabel) != (column.kind == ColumnKind::kLabel)) {
      refuse_file(file.path, fmt::format("frame {} lacks the column {}, which the first frame has",
                                         place.atoms.number, in_quotes(column.name)));
    }
    columns.push_back(*found);
  }
  return columns;
}

std::string describe_fixed_columns(const ParticleFile& file, const Columns& columns) {
  std::vector<std::string> names;
  for (const Column& column : std::span(columns).subspan(kPositionColumns)) {
    if (column.kind == ColumnKind::kReal) names.push_back(printable(column.name));
  }
  if (file.coordinates.empty() || names.empty()) return {};
  return fmt::format("only the positions come from {}; every frame has the {} of the first in {}",
                     printable(file.coordinates.string()), fmt::join(names, ", "),
                     printable(file.path.string()));
}

std::uint64_t read_frame(const ParticleFile& file, const FramePlace& place, int threads,
                         Columns& columns, const RowSink& sink) {
  const auto read_atoms = [&](const RowSink& each) {
    return naming_file(file.path,
                       [&] { return read_rows(file.path, place.atoms, threads, columns, each); });
  };
  if (!place.coordinates) return read_atoms(sink);

  const std::vector<Position> positions = naming_file(
      file.coordinates, [&] { return read_coordinates(file.coordinates, place.moving()); });
  const std::vector<std::uint32_t> order =
      naming_file(file.path, [&] { return order_by_id(file, place.atoms, threads); });
  std::array<ValueRange, kPositionColumns> ranges;
  std::size_t next = 0;
  read_atoms([&](RowValues rows) {
    for (std::size_t i = 0; i < rows.size(); i += columns.size(), ++next) {
      if (next == positions.size()) throw InputError("it has changed while it was read");
      std::ranges::transform(positions[order.empty() ? next : order[next]], &rows[i], value_of);
    }
    for (std::uint32_t axis = 0; axis < ranges.size(); ++axis)
      ranges[axis].add(range_of({rows, columns.size()}, {axis}));
    sink(std::move(rows));
  });
  if (next != positions.size())
    refuse_file(file.coordinates, describe_mismatch(file, positions.size(), next));
  for (std::size_t axis = 0; axis < ranges.size(); ++axis) {
    columns[axis].offset = 0;
    columns[axis].range = ranges[axis];
  }
  return 0;
}

}  // namespace mpitrace
