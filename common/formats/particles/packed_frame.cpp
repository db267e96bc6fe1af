// Reads a packed file's header and table. Its bricks are left for the rays to ask for.

#include <mutex>
#include <numeric>

#include "common/base/parallel_for.h"
#include "common/formats/particles/make_selection.h"
#include "common/formats/particles/packed_header.h"
#include "common/formats/particles/particle_frame.h"

namespace mpitrace {
namespace {

void check_looks_for_packed(const Looks& looks, const PackedHeader& header) {
  if (!looks.trajectory.empty())
    throw InputError("a packed file has its own coordinates, so it takes no trajectory");
  if (looks.frame > 0 && looks.frame != header.frame)
    throw InputError(fmt::format("it holds only frame {}", header.frame));
  try {
    columns_for(looks, header.columns);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}; pack it again with --keep and that name", error.what()));
  }
}

void check_bricks(const ParticleSet& set, int threads) {
  const BrickReader reader(set.packed.path, set.packed.columns);
  parallel_for(threads, set.bricks.size(), 16, [&](std::size_t i) {
    RowValues buffer;
    reader.read(set.bricks[i], buffer);
  });
}

struct BoxedBrick {
  PackedBrick brick;
  PositionBox box;
  double distance_from_middle;
};

// Reads the bricks from the outside in, and only those that could still widen the outline.
Outline outline_of_selected(const PackedFile& file, const Selection& selection,
                            std::vector<BoxedBrick> bricks, int threads) {
  std::ranges::sort(bricks, std::greater(), &BoxedBrick::distance_from_middle);
  const BrickReader reader(file.path, file.columns);
  std::mutex mutex;
  Outline outline;
  parallel_for(threads, bricks.size(), 16, [&](std::size_t i) {
    std::unique_lock lock(mutex);
    if (!outline.may_grow_by(bricks[i].box)) return;
    Outline own = outline;
    lock.unlock();
    RowValues buffer;
    const RowSpan rows = reader.read(bricks[i].brick, buffer);
    own.add(rows, selection.flags(rows));
    lock.lock();
    outline.add(own);
  });
  return outline;
}

}  // namespace

ParticleFrame read_packed_frame(const ParticleFile& file, const Looks& looks,
                                const FrameGuide* guide, ReadContext& context) {
  ParticleFrame frame;
  FirstFrame& first = frame.source.first;
  ParticleSet& set = frame.set;
  Selection framing;
  std::vector<BoxedBrick> framed;
  bool has_outline = guide != nullptr;
  naming_file(file.path, [&] {
    const PackedIndex index(file.path);
    const PackedHeader& header = index.header();
    context.sources.add_input({file.path, index.identity()});
    check_looks_for_packed(looks, header);
    if (looks.frame == Looks::kLastFrame) {
      context.diagnostics.note(fmt::format("{} holds only frame {}, which may not be the last",
                                           printable(file.path.string()), header.frame));
    }
    first = guide != nullptr ? guide->first : header.first;
    if (!std::ranges::equal(first.columns, header.columns, {}, &Column::name, &Column::name))
      throw InputError("its columns are not those of the first file");
    framing = framing_selection(looks.select, header.columns);
    if (!has_outline && framing.terms.empty()) first.selected = first.all;
    has_outline |= framing.terms.empty() || looks.select == header.selection;
    if (!has_outline && header.frame > 1 && context.is_lone_file) {
      context.diagnostics.note(
          "the picture is framed on the packed frame, and not on the source's first, since it was "
          "packed with another selection");
    }
    frame.columns = header.columns;
    frame.cell = header.cell;
    frame.looks = make_style(looks, first, frame.columns);

    const ParticleStyle& style = frame.looks.style;
    const Vec3 origin = origin_of(frame.columns);
    set.count = header.particles;
    set.packed = {std::filesystem::canonical(file.path),
                  static_cast<std::uint32_t>(frame.columns.size()), style};
    index.for_each([&](const BrickEntry& entry) {
      const std::vector<ValueRange>& ranges = entry.ranges;
      const Vec3 low = Vec3{ranges[0].low, ranges[1].low, ranges[2].low} - origin;
      const Vec3 high = Vec3{ranges[0].high, ranges[1].high, ranges[2].high} - origin;
      if (!has_outline && framing.may_hold(ranges)) {
        framed.push_back({entry.brick,
                          {position_of(low), position_of(high)},
                          length((low + high) / 2 - header.first.core.centre())});
      }
      if (!style.selection.may_hold(ranges)) return;
      const Vec3 margin = Vec3{1, 1, 1} * style.max_radius(ranges);
      set.bricks.push_back(entry.brick);
      set.brick_boxes.push_back({low - margin, high + margin});
    });
  });
  if (context.options.check) check_bricks(set, context.options.threads);
  if (!has_outline) {
    // The packed frame stands in for the first, whose origin may be another.
    first.selected =
        outline_of_selected(set.packed, framing, std::move(framed), context.options.threads);
    first.selected.shift(origin_of(frame.columns) - origin_of(first.columns));
  }
  return frame;
}

}  // namespace mpitrace
