// Reads a frame of a simulation's own file into memory.

#include "common/base/available_memory.h"
#include "common/base/parallel_sum.h"
#include "common/formats/limits.h"
#include "common/formats/particles/load_particles.h"
#include "common/formats/particles/make_selection.h"
#include "common/formats/particles/particle_frame.h"
#include "common/formats/particles/spacing_probes.h"
#include "common/formats/text/extension.h"

namespace mpitrace {
namespace {

struct FrameRows {
  Columns columns;
  std::vector<RowValues> chunks{};
  std::uint64_t without_position = 0;

  RowSpan chunk(std::size_t index) const { return {chunks[index], columns.size()}; }

  // Calls visit(sum, rows) for all the rows, as parallel_sum() does.
  template <class Sum>
  Sum sum(const Sum& start, int threads, const auto& visit) const {
    return parallel_sum(threads, chunks.size(), start,
                        [&](Sum& own, std::size_t i) { visit(own, chunk(i)); });
  }
};

FrameRows read_all_rows(const ParticleFile& file, const FramePlace& place, const Columns& wanted,
                        int threads) {
  FrameRows rows{columns_in(file, place, wanted)};
  rows.without_position = read_frame(file, place, threads, rows.columns, [&](RowValues chunk) {
    if (!chunk.empty()) rows.chunks.push_back(std::move(chunk));
  });
  return rows;
}

FirstFrame survey_first_frame(const FrameRows& rows, const Looks& looks, int threads) {
  if (rows.chunks.empty()) throw InputError("its first frame has no particles");
  SpacingProbes probes = rows.sum(SpacingProbes(), threads, std::mem_fn(&SpacingProbes::sample));
  probes = rows.sum(probes, threads, std::mem_fn(&SpacingProbes::find_neighbours));
  FirstFrame first{rows.columns, {}, probes.spacing(), probes.core(), {}, {}};
  const Selection selection = framing_selection(looks.select, rows.columns);
  first.selected = rows.sum(Outline(), threads, [&](Outline& outline, const RowSpan& chunk) {
    outline.add(chunk, selection.flags(chunk));
  });
  // Only an empty selection is framed by all the particles.
  if (first.selected.empty()) {
    first.all = rows.sum(Outline(), threads,
                         [](Outline& outline, const RowSpan& chunk) { outline.add(chunk); });
  }
  return first;
}

ParticleSet take_particles(FrameRows& rows, const ParticleStyle& style, int threads) {
  ParticleSet set;
  for (std::size_t i = 0; i < rows.chunks.size(); ++i) set.count += rows.chunk(i).size();
  set.chunks.resize(rows.chunks.size());
  parallel_for(threads, set.chunks.size(), 4, [&](std::size_t i) {
    UninitializedVector<Particle>& particles = set.chunks[i];
    particles.resize(rows.chunk(i).size());
    populate_pages(std::as_bytes(std::span(particles)));
    style.apply(rows.chunk(i), particles.data());
    rows.chunks[i] = RowValues();
    if (std::erase_if(particles, [](const Particle& each) { return each.radius == 0; }) > 0)
      particles.shrink_to_fit();
  });
  return set;
}

void refuse_if_too_many(std::uint64_t count, std::uint64_t budget, const ParticleFile& file,
                        const Looks& looks) {
  if (count * kPeakBytesPerParticle <= budget) return;
  const std::string name = without_gzip_suffix(file.path).filename().replace_extension(".bricks");
  const bool needs_format = particle_format_by_name(file.path) != file.format;
  throw InputError(fmt::format(
      "its {} need {}, but a node has {} for them (--memory); pack a frame, and render that: "
      "mpitrace {}{}{} --pack {}",
      counted(count, "particle"), describe_bytes(count * kPeakBytesPerParticle),
      describe_bytes(budget), quoted_for_shell(file.path.string()),
      needs_format ? fmt::format(" --format {}", name_of(file.format)) : "", flags_for(looks, true),
      quoted_for_shell(name)));
}

Trajectory find_frames(const ParticleFile& file, const Looks& looks, bool is_guided,
                       ReadContext& context, SourceSpan place) {
  const bool in_movie = context.options.in_movie;
  IndexRequest request{context.settings.frames.value_or(FrameRange{1, kMaxFrameNumber})};
  // Only a second frame shows that the file is a trajectory.
  request.wanted.last = std::max(request.wanted.last, 2);
  if (in_movie) request.wanted = {kMaxFrameNumber, kMaxFrameNumber};
  request.may_be_empty = is_guided;
  request.check_count =
      [&, budget = geometry_budget(context.options.memory_bytes)](std::uint64_t count) {
        refuse_if_too_many(count, budget, file, looks);
      };
  Trajectory trajectory(file, looks.frame, request);
  if (const std::string cut = trajectory.describe_cut(); !cut.empty())
    context.diagnostics.warn(place, cut);

  const bool is_fixed = looks.frame != Looks::kAllFrames;
  if (in_movie && !is_fixed && trajectory.frames() > 1) {
    context.diagnostics.note(fmt::format(
        "{} has {}, but as one scene of a movie it gives only its first; --frame chooses another",
        printable(file.path_of_frames().string()), counted(trajectory.frames(), "frame")));
  }
  // A file that is taken as it stands is known by all its bytes, as any other scene is.
  if (const std::optional<std::uint64_t> hash = trajectory.atoms.whole_hash;
      hash && !is_fixed && !trajectory.coordinates) {
    context.sources.add_input({file.path, hash});
  } else {
    for (const InputFile& input : trajectory.inputs_of(1)) context.sources.add_input(input);
  }
  return trajectory;
}

}  // namespace

ParticleFrame read_source_frame(const ParticleFile& file, const Looks& looks,
                                const FrameGuide* guide, ReadContext& context, SourceSpan place) {
  const int threads = context.options.threads;
  ParticleFrame frame;
  ParticleSource& source = frame.source;
  const FramePlace shown =
      guide != nullptr && guide->place
          ? *guide->place
          : source.trajectory.emplace(find_frames(file, looks, guide != nullptr, context, place))
                .place_of(1);

  std::optional<FrameRows> rows;
  if (guide != nullptr) {
    source.first = guide->first;
  } else {
    const FramePlace first = source.trajectory.value().first_place();
    const Columns wanted =
        naming_file(file.path, [&] { return columns_for(looks, columns_of(first.atoms)); });
    if (const std::string fixed = describe_fixed_columns(file, wanted); !fixed.empty())
      context.diagnostics.note(fixed);
    rows = read_all_rows(file, first, wanted, threads);
    source.first =
        naming_file(file.path, [&] { return survey_first_frame(*rows, looks, threads); });
    source.first.cell = first.cell();
    if (shown.moving().number != first.moving().number) rows.reset();
  }
  if (!rows) rows = read_all_rows(file, shown, source.first.columns, threads);
  if (rows->without_position > 0) {
    context.diagnostics.warn(place, "a point without a finite position is left out",
                             rows->without_position);
  }
  frame.columns = rows->columns;
  frame.cell = shown.cell();
  frame.looks =
      naming_file(file.path, [&] { return make_style(looks, source.first, frame.columns); });
  frame.set = take_particles(*rows, frame.looks.style, threads);
  return frame;
}

}  // namespace mpitrace
