#include "common/formats/particles/frame_index.h"

#include "common/formats/limits.h"
#include "common/formats/text/extension.h"

namespace mpitrace {
namespace {

FrameIndex index_with(Scanner scan, FileCursor cursor, const IndexRequest& request) {
  if (request.check_count) cursor.check_count = request.check_count;
  cursor.count_lines = request.count_lines;
  FrameIndex index;
  std::vector<Frame>& frames = index.frames;
  int first_number = 0;
  std::size_t columns = 0;
  for (Frame frame; frame.number <= request.wanted.last || first_number == 0; ++frame.number) {
    try {
      index.is_complete = !scan(cursor, frame);
      if (index.is_complete && cursor.was_cut_short()) {
        if (frames.empty()) throw CutShort("its gzip data is cut short");
        cursor.doubt = "its gzip data lacks its end";
      }
    } catch (const CutShort& error) {
      if (frames.empty()) throw InputError(std::string("it has no whole frame: ") + error.what());
      index.cut_short = error.what();
      index.is_complete = true;
    }
    if (index.is_complete) break;
    frame.hash = cursor.take_hash();
    if (frames.size() > 1 && frames.back().number != first_number &&
        !request.wanted.contains(frames.back().number)) {
      columns -= frames.back().fields.size();
      frames.pop_back();
    }
    if (first_number == 0 && frame.records > 0) first_number = frame.number;
    frames.push_back(frame);
    if (request.note_marks) request.note_marks(frame, cursor.marks);
    columns += frame.fields.size();
    if (columns > kMaxColumnsOfFrames) {
      throw InputError(
          fmt::format("its frames times their columns are beyond the limit of {} for one run; give "
                      "a range with --frames",
                      kMaxColumnsOfFrames));
    }
    if (frames.size() > kMaxFrames + 3) {
      throw InputError(fmt::format(
          "its frames are beyond the limit of {} for one run; give a range with --frames",
          kMaxFrames));
    }
  }
  if (frames.empty() || (first_number == 0 && !request.may_be_empty))
    throw InputError("it has no particles");
  index.doubt = cursor.doubt;
  // What follows an mmCIF file's atoms belongs to the file's hash too.
  if (index.is_complete) cursor.skip_bytes(UINT64_MAX / 2);
  index.whole_hash = cursor.whole_hash();
  return index;
}

}  // namespace

std::optional<ParticleFormat> particle_format_by_name(const std::filesystem::path& path) {
  const std::filesystem::path plain = without_gzip_suffix(path);
  const std::string extension = lower_case(plain.extension().string());
  if (extension == ".lammpstrj" || extension == ".dump") return ParticleFormat::kLammps;
  if (extension == ".extxyz") return ParticleFormat::kXyz;
  if (extension == ".ent") return ParticleFormat::kPdb;
  if (extension == ".mmcif") return ParticleFormat::kCif;
  if (const auto format = named_by_extension<ParticleFormat>(plain)) return format;
  if (plain.filename().native().starts_with("dump.")) return ParticleFormat::kLammps;
  return std::nullopt;
}

bool is_point_cloud(const std::filesystem::path& path) try {
  if (!std::filesystem::is_regular_file(path)) return false;
  FileCursor cursor(path, false);
  const PlyHeader header = read_ply_header([&](std::size_t size) { return cursor.peek(size); });
  const PlyElement& vertices = header.element(PlyElement::kVertices);
  return vertices.count > 0 && vertices.has(PlyProperty::kX, PlyProperty::kZ) &&
         header.element(PlyElement::kFaces).count + header.element(PlyElement::kStrips).count == 0;
} catch (const std::runtime_error&) {
  return false;
}

const Frame& FrameIndex::at(int number) const {
  return *std::ranges::lower_bound(frames, std::min(number, count()), {}, &Frame::number);
}

FrameIndex index_frames(const std::filesystem::path& path, ParticleFormat format,
                        const IndexRequest& request) {
  if (format == ParticleFormat::kLammps && path.extension() == ".bin")
    throw InputError(
        "LAMMPS writes a binary dump under such a name; its binary2txt makes text of it");
  // ParticleFormat indexes this table.
  constexpr std::array<Scanner, 6> kScanners = {scan_lammps, scan_xyz, scan_pdb,
                                                scan_cif,    scan_gro, scan_ply};
  return index_with(kScanners.at(static_cast<std::size_t>(format)),
                    FileCursor(path, format != ParticleFormat::kPly), request);
}

bool has_only_empty_frames(const std::filesystem::path& path, ParticleFormat format) try {
  return format != ParticleFormat::kBricks &&
         index_frames(path, format, {.wanted = {1, 1}, .may_be_empty = true}).first().records == 0;
} catch (const InputError&) {
  return false;
}

FrameIndex index_coordinates(const std::filesystem::path& path, const IndexRequest& request) {
  const std::string extension = lower_case(without_gzip_suffix(path).extension().string());
  if (extension != ".dcd" && extension != ".xtc")
    throw InputError("a trajectory of coordinates must be a .dcd or .xtc file");
  return index_with(extension == ".dcd" ? scan_dcd : scan_xtc, FileCursor(path, false), request);
}

}  // namespace mpitrace
