// Packing is a sample sort. Each rank reads its part of the frame, and goes through it three times:
//
//   1. for a sample, from which all ranks derive the same buckets;
//   2. to count each bucket's rows, from which the file's layout follows;
//   3. to send each row to its bucket's rank, which sorts the bucket into bricks and writes them.
//
// What the first frame decides for the picture is found along with the first two.

#include "master/pack/packer.h"

#include "common/base/available_memory.h"
#include "common/formats/particles/make_selection.h"
#include "common/formats/particles/make_style.h"
#include "common/formats/particles/spacing_probes.h"
#include "master/output/output_file.h"
#include "master/pack/bucket_sort.h"
#include "master/pack/frame_parts.h"

namespace mpitrace {
namespace {

struct FirstPass {
  SpacingProbes probes;
  Outline all;
  Outline selected;
  Splitters::Sample sample;

  void add(const FirstPass& other) {
    probes.add(other.probes);
    all.add(other.all);
    selected.add(other.selected);
    sample.add(other.sample);
  }
  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    transfer(archive, probes, all, selected, sample.positions);
  }
};

struct SecondPass {
  SpacingProbes probes;
  std::vector<std::uint64_t> bucket_sizes;

  void add(const SecondPass& other) {
    probes.add(other.probes);
    std::ranges::transform(bucket_sizes, other.bucket_sizes, bucket_sizes.begin(), std::plus());
  }
};

// A frame, as far as one rank has it after the first two passes.
struct SurveyedFrame {
  RowStore store;
  std::uint64_t particles = 0;
  std::uint64_t without_position = 0;
  FirstFrame survey{};
  std::optional<Splitters> splitters{};
  std::vector<std::uint64_t> bucket_sizes{};
};

class Packer {
 public:
  Packer(const World& world, const Options& options)
      : ranks_(world),
        options_(options),
        looks_(settings_of(options.read_options.flags).looks),
        file_{options.scene, particle_format_of(options.scene, options.format).value(),
              looks_.trajectory},
        threads_(threads_of_rank(options.threads, world.node().share.threads)),
        // An eighth is left to the rest of the process.
        budget_(geometry_budget(options.read_options.memory_bytes) / 8 * 7 / world.node().ranks) {}

  PackResult pack(PackedOutput& output, const PhaseListener& end_phase) const {
    const FrameParts parts = find_frame_parts(ranks_, file_, looks_.frame, threads_);
    const FramePart& part = parts.later ? *parts.later : parts.first;
    PackResult result;
    const Columns wanted = choose_columns(parts.first.place.atoms, part.place.atoms, result.notes);
    if (const std::string fixed = describe_fixed_columns(file_, wanted); !fixed.empty())
      result.notes.push_back(fixed);
    PackedHeader& header = result.header;
    if (parts.later) header.first = survey(parts.first, wanted).survey;
    SurveyedFrame frame = survey(part, wanted);
    if (!parts.later) header.first = frame.survey;
    header.frame = part.place.moving().number;
    header.particles = frame.particles;
    header.columns = frame.survey.columns;
    header.cell = frame.survey.cell;
    header.selection = looks_.select;
    if (!part.cut_short.empty()) result.warnings.push_back(part.cut_short);
    if (frame.without_position > 0) {
      result.warnings.push_back(fmt::format("{} without a finite position in {} left out",
                                            counted(frame.without_position, "point"),
                                            printable(options_.scene)));
    }
    // Looks that could not be rendered are refused before the long part of the work.
    ranks_.run([&] {
      naming_file(file_.path, [&] { make_style(looks_, header.first, header.columns); });
    });
    end_phase(&Phases::parse_s);

    BucketSort sort(ranks_, frame.splitters.value(), frame.bucket_sizes, wanted.size(), budget_,
                    threads_);
    header.bricks = sort.bricks();
    const std::uint64_t table_offset = encode_header(header).size();
    result.bytes = sort.file_bytes(table_offset);
    sort.exchange(frame.store, output, table_offset);
    end_phase(&Phases::broadcast_s);

    header.table_checksum = sort.write(header.columns, output, table_offset);
    ranks_.run([&] {
      if (ranks_.world.rank() == kMasterRank) output.write(0, encode_header(header));
    });
    end_phase(&Phases::build_s);

    constexpr std::uint64_t kWorthDividing = 1'000'000;
    if (!part.is_divided && part.all_records >= kWorthDividing && ranks_.world.size() > 1) {
      result.notes.emplace_back(
          "rank 0 read all the particles; ranks share the reading of LAMMPS, XYZ, GRO and PLY "
          "files that are not gzipped and have their own coordinates");
    }
    return result;
  }

  const Lockstep& ranks() const { return ranks_; }

 private:
  // The first frame sets each column's range, so a column must be in both frames.
  Columns choose_columns(const Frame& first, const Frame& packed,
                         std::vector<std::string>& notes) const {
    Columns wanted;
    ranks_.run([&] {
      const Columns available = columns_of(first);
      std::vector<std::string> names = default_columns(available);
      for (const std::string& name : options_.keep) {
        if (name != "all" || find_column(available, name)) {
          names.push_back(name);
          continue;
        }
        for (const Column& column : columns_of(packed)) {
          if (find_column(available, column.name)) {
            names.push_back(column.name);
          } else {
            notes.push_back(fmt::format("--keep all leaves out {}, which the first frame lacks",
                                        in_quotes(column.name)));
          }
        }
      }
      wanted = naming_file(file_.path, [&] { return columns_for(looks_, available, names); });
    });
    return wanted;
  }

  SurveyedFrame read(const FramePart& part, const Columns& wanted) const {
    SurveyedFrame frame{
        RowStore(wanted.size(), budget_ / 3, follow_links(options_.pack, options_.pack))};
    const std::vector<Columns> of_ranks = ranks_.gather([&] {
      Columns columns = columns_in(file_, part.place, wanted);
      if (part.place.atoms.records == 0) return columns;
      frame.without_position =
          read_frame(file_, part.place, threads_, columns,
                     [&](RowValues rows) { frame.store.push(std::move(rows)); });
      return columns;
    });
    const std::vector<std::uint64_t> sums =
        all_sum(ranks_.world, {frame.store.rows(), frame.without_position});
    frame.particles = sums[0];
    frame.without_position = sums[1];
    frame.survey.cell = part.place.cell();
    ranks_.run([&] {
      naming_file(file_.path, [&] {
        if (frame.particles == 0)
          throw InputError(
              fmt::format("its frame {} has no particles", part.place.moving().number));
        Columns& columns = frame.survey.columns = of_ranks[0];
        for (const Columns& others : of_ranks) {
          for (std::size_t i = 0; i < columns.size(); ++i) columns[i].add(others[i]);
        }
      });
    });
    return frame;
  }

  // This must find just what survey_first_frame() does, for a packed file to give the same pixels.
  SurveyedFrame survey(const FramePart& part, const Columns& wanted) const {
    SurveyedFrame frame = read(part, wanted);
    FirstFrame& found = frame.survey;
    Selection selection;
    FirstPass first = ranks_.sum([&] {
      selection =
          naming_file(file_.path, [&] { return framing_selection(looks_.select, found.columns); });
      return frame.store.sum(FirstPass(), threads_, [&](FirstPass& pass, const RowSpan& rows) {
        pass.probes.sample(rows);
        pass.all.add(rows);
        if (!selection.terms.empty()) pass.selected.add(rows, selection.flags(rows));
        pass.sample.draw(rows, frame.particles);
      });
    });
    found.all = first.all;
    found.selected = selection.terms.empty() ? first.all : first.selected;

    SecondPass second;
    const SpacingProbes probes = ranks_.sum([&] {
      const Splitters& splitters =
          frame.splitters.emplace(std::move(first.sample), frame.particles);
      second =
          frame.store.sum(SecondPass{first.probes, std::vector<std::uint64_t>(splitters.buckets())},
                          threads_, [&](SecondPass& pass, const RowSpan& rows) {
                            pass.probes.find_neighbours(rows);
                            for (const std::uint32_t bucket : splitters.buckets_of(rows))
                              ++pass.bucket_sizes[bucket];
                          });
      return second.probes;
    });
    found.spacing = probes.spacing();
    found.core = probes.core();
    frame.bucket_sizes = all_sum(ranks_.world, std::move(second.bucket_sizes));
    return frame;
  }

  const Lockstep ranks_;
  const Options& options_;
  const Looks looks_;
  const ParticleFile file_;
  const int threads_;
  const std::uint64_t budget_;
};

}  // namespace

PackResult pack_particles(const World& world, const Options& options, const std::string& part_file,
                          const PhaseListener& end_phase) {
  const Packer packer(world, options);
  PackedOutput output(packer.ranks(), part_file, printable(options.pack));
  PackResult result;
  try {
    result = packer.pack(output, end_phase);
  } catch (const SharedFailure&) {
    output.finish(false);
    throw;
  }
  output.finish(true);
  end_phase(&Phases::write_s);
  return result;
}

}  // namespace mpitrace
