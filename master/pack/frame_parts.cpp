#include "master/pack/frame_parts.h"

#include "common/base/parallel_for.h"
#include "common/formats/text/text_position.h"

namespace mpitrace {
namespace {

// A frame, with the start of each rank's share and then the end. These marks count records.
struct DividedFrame {
  FramePlace place;
  std::vector<LineMark> marks;
  std::string cut_short{};

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    transfer(archive, place, marks, cut_short);
  }
};

// Rank 0 asks all ranks to count the lines in this range. An empty one ends the search.
struct CountRequest {
  std::uint64_t first = 0;
  std::uint64_t end = 0;
};

// Returns the start of the line after the range's last line end, and the number of line ends.
LineMark count_lines_in(const GzipFile& file, std::uint64_t first, std::uint64_t end) {
  std::array<char, 1U << 16U> buffer;
  LineMark mark;
  for (; first < end; first += buffer.size()) {
    throw_if_stopped();
    const std::string_view text = file.read_at(
        first, std::span(buffer).first(std::min<std::uint64_t>(buffer.size(), end - first)));
    if (const std::uint64_t lines = count_line_feeds(text); lines > 0)
      mark = {first + text.rfind('\n') + 1, mark.line + lines};
  }
  return mark;
}

// This is a FileCursor::LineCounter, but collective.
std::vector<LineMark> count_lines_together(const Lockstep& ranks, const std::filesystem::path& path,
                                           CountRequest range, int threads) {
  // Shares are cut at these marks, so this bounds how uneven they are.
  constexpr std::uint64_t kMarksOfARank = 64;
  const std::uint64_t step = (range.end - range.first) / (kMarksOfARank * ranks.world.size()) + 1;
  const auto counts = ranks.gather([&] {
    return naming_file(path, [&] {
      const GzipFile file(path);
      std::vector<LineMark> own(kMarksOfARank);
      parallel_for(threads, own.size(), 1, [&](std::size_t i) {
        const std::uint64_t first =
            std::min(range.end, range.first + (ranks.world.rank() * kMarksOfARank + i) * step);
        own[i] = count_lines_in(file, first, std::min(range.end, first + step));
      });
      return own;
    });
  });
  std::vector<LineMark> marks;
  for (const std::vector<LineMark>& of_rank : counts) {
    for (const auto& [offset, lines] : of_rank) {
      if (lines > 0) marks.push_back({offset, (marks.empty() ? 0 : marks.back().line) + lines});
    }
  }
  return marks;
}

CountRequest share_request(const World& world, CountRequest own) {
  const std::vector<std::uint64_t> range = all_sum(world, {own.first, own.end});
  return {range[0], range[1]};
}

// `lines` are some of the lines in a body of text.
DividedFrame divide(FramePlace place, const std::vector<LineMark>& lines, bool can_seek,
                    int ranks) {
  const Frame& frame = place.atoms;
  const FileRange& body = frame.body;
  std::vector<LineMark> marks(ranks + 1, {body.offset + body.bytes, frame.records});
  marks[0] = {body.offset, 0};
  for (int rank = 1; rank < ranks && can_seek && !place.coordinates && frame.records > 0; ++rank) {
    const std::uint64_t before = frame.records * rank / ranks;
    const auto line = std::ranges::lower_bound(lines, body.line + before, {}, &LineMark::line);
    if (line != lines.end()) marks[rank] = {line->offset, line->line - body.line};
    if (frame.is_binary())
      marks[rank] = {body.offset + before * (body.bytes / frame.records), before};
  }
  return {std::move(place), std::move(marks)};
}

std::vector<DividedFrame> scan_on_first_rank(const Lockstep& ranks, const ParticleFile& file,
                                             int frame, int threads) {
  std::array<std::vector<LineMark>, 2> marks;
  bool has_particles = false;
  IndexRequest request;
  request.note_marks = [&](const Frame& found, const std::vector<LineMark>& its_marks) {
    throw_if_stopped();
    marks[has_particles ? 1 : 0] = its_marks;
    has_particles |= found.records > 0;
  };
  request.count_lines = [&](std::uint64_t first, std::uint64_t end) {
    if (first == end) return std::vector<LineMark>();
    return count_lines_together(ranks, file.path, share_request(ranks.world, {first, end}),
                                threads);
  };
  const Trajectory trajectory(file, frame == Looks::kAllFrames ? 1 : frame, request);
  const bool can_seek = GzipFile(file.path).can_seek();
  const int count = ranks.world.size();
  std::vector<DividedFrame> frames = {divide(trajectory.first_place(), marks[0], can_seek, count)};
  if (trajectory.fixed_frame != trajectory.index().first().number)
    frames.push_back(divide(trajectory.place_of(1), marks[1], can_seek, count));
  frames.back().cut_short = trajectory.describe_cut();
  return frames;
}

std::vector<DividedFrame> find_frames(const Lockstep& ranks, const ParticleFile& file, int frame,
                                      int threads) {
  std::vector<DividedFrame> found;
  std::exception_ptr failure;
  if (ranks.world.rank() == kMasterRank) {
    try {
      found = scan_on_first_rank(ranks, file, frame, threads);
    } catch (const SharedFailure&) {
      throw;
    } catch (const RankLost&) {
      throw;
    } catch (...) {
      failure = std::current_exception();
    }
  }
  for (CountRequest range; range = share_request(ranks.world, {}), range.end > 0;)
    count_lines_together(ranks, file.path, range, threads);
  return ranks.gather([&] {
    if (failure) std::rethrow_exception(failure);
    return found;
  })[kMasterRank];
}

FramePart part_for_rank(DividedFrame whole, int rank) {
  const LineMark first = whole.marks[rank];
  const LineMark end = whole.marks[rank + 1];
  Frame& frame = whole.place.atoms;
  const std::uint64_t records = std::exchange(frame.records, end.line - first.line);
  frame.body = {first.offset, end.offset - first.offset, frame.body.line + first.line,
                frame.body.point};
  return {std::move(whole.place), records, whole.marks[1].line < records, whole.cut_short};
}

}  // namespace

FrameParts find_frame_parts(const Lockstep& ranks, const ParticleFile& file, int frame,
                            int threads) {
  ranks.run([&] {
    try {
      const GzipFile opened(file.path);
    } catch (const InputError& error) {
      refuse_file(file.path,
                  fmt::format("{}, for rank {} on {}; packing needs a folder that all nodes share",
                              error.what(), ranks.world.rank(), rank_host_name()));
    }
  });
  std::vector<DividedFrame> frames = find_frames(ranks, file, frame, threads);
  FrameParts parts{part_for_rank(std::move(frames[0]), ranks.world.rank()), {}};
  if (frames.size() > 1) parts.later = part_for_rank(std::move(frames[1]), ranks.world.rank());
  return parts;
}

}  // namespace mpitrace
