#include "common/formats/read_scene.h"

#include "common/formats/assets/model.h"
#include "common/formats/complete_scene.h"
#include "common/formats/readers.h"
#include "common/formats/tachyon/camera_file.h"
#include "common/formats/text/extension.h"
#include "common/formats/text/text_position.h"

namespace mpitrace {
namespace {

constexpr auto kFirstParticleFormat = static_cast<std::size_t>(SceneFormat::kLammps);
static_assert(std::ranges::equal(std::span(kNames<SceneFormat>).subspan(kFirstParticleFormat),
                                 kNames<ParticleFormat>, std::equal_to<std::string_view>()));

void set_format(const SourceFile& file, std::string_view format, ReadContext& context) {
  context.format = format;
  for (const Assignment& flag : context.options.flags) context.warn_if_ignored(flag, file.start);
}

void run_reader(const std::filesystem::path& path, std::optional<SceneFormat> format,
                ReadContext& context) {
  const auto start_lone_file = [&](std::string_view name) -> const SourceFile& {
    const SourceFile& file = context.sources.add_placeholder(path);
    set_format(file, name, context);
    context.is_lone_file = true;
    return file;
  };
  if (const std::optional<ParticleFormat> particles = particle_format_of(path, format))
    return read_lone_particles(start_lone_file(name_of(*particles)), *particles, context);
  if (const auto kind = named_by_extension<ModelKind>(without_gzip_suffix(path)); kind && !format)
    return read_lone_model(start_lone_file(name_of(*kind)), context);
  if (!format) format = scene_format_of(path);
  if (const std::string extension = lower_case(path.extension().string());
      !format && (extension == ".dcd" || extension == ".xtc")) {
    refuse_file(path,
                "it has only coordinates; give the atoms' file, and this one after --trajectory");
  }
  if (!format) {
    // A file that cannot be read at all is reported as such.
    const TextStream stream(path, size_of_whole_lines, context);
    throw InputError(fmt::format(
        "cannot tell the format of '{}': end its name in one of .{}, a model's in .{}, a particle "
        "file's in .lammpstrj .{}, or give --format",
        printable(path.string()),
        joined(std::span(kNames<SceneFormat>).first(kFirstParticleFormat), " ."),
        joined(kNames<ModelKind>, " ."),
        joined(std::span(kNames<ParticleFormat>).subspan(1), " .")));
  }
  const auto read_whole = [&](const auto& read) {
    const SourceFile& file = context.sources.load(path);
    set_format(file, name_of(*format), context);
    read(file, context);
  };
  const auto read_in_pieces = [&](const auto& read, CutRule cut) {
    TextStream stream(path, cut, context);
    set_format(stream.file(), name_of(*format), context);
    read(stream, context);
    stream.finish();
  };
  switch (*format) {
    case SceneFormat::kRt:
      return read_in_pieces(read_rt, size_of_whole_lines);
    case SceneFormat::kTachyon:
      return read_in_pieces(read_tachyon, cut_tachyon);
    case SceneFormat::kSff:
      return read_whole(read_sff);
    case SceneFormat::kContest:
      return read_whole(read_contest);
    default:
      return read_whole(read_nff);
  }
}

}  // namespace

std::optional<SceneFormat> scene_format_of(const std::filesystem::path& path) {
  const auto format = named_by_extension<SceneFormat>(without_gzip_suffix(path));
  return format < SceneFormat::kLammps ? format : std::nullopt;
}

std::optional<ParticleFormat> particle_format_of(const std::filesystem::path& path,
                                                 std::optional<SceneFormat> given) {
  if (given) {
    if (*given < SceneFormat::kLammps) return std::nullopt;
    return static_cast<ParticleFormat>(static_cast<std::size_t>(*given) - kFirstParticleFormat);
  }
  const std::optional<ModelKind> model = named_by_extension<ModelKind>(without_gzip_suffix(path));
  if (scene_format_of(path) || (model && (model != ModelKind::kPly || !is_point_cloud(path))))
    return std::nullopt;
  return particle_format_by_name(path);
}

void read_scene(const std::filesystem::path& path, std::optional<SceneFormat> format,
                ReadContext& context) {
  run_reader(path, format, context);
  if (context.builder.scene.materials.size() > kMaxMaterials)
    refuse_file(path, fmt::format("it is beyond the limit of {} materials", kMaxMaterials));
  if (!context.options.camera_file.empty() && !context.diagnostics.has_errors())
    read_camera_file(context);
  complete_scene(context);
}

}  // namespace mpitrace
