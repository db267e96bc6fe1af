#include "common/formats/read_scene.h"

#include "common/formats/assets/model.h"
#include "common/formats/complete_scene.h"
#include "common/formats/readers.h"
#include "common/formats/tachyon/camera_file.h"
#include "common/formats/text/extension.h"
#include "common/formats/text/text_position.h"

namespace mpitrace {
namespace {

void set_format(const SourceFile& file, std::string_view format, ReadContext& context) {
  context.format = format;
  for (const Assignment& flag : context.options.flags) context.warn_if_ignored(flag, file.start);
}

void run_reader(const std::filesystem::path& path, std::optional<SceneFormat> format,
                ReadContext& context) {
  if (const auto kind = named_by_extension<ModelKind>(without_gzip_suffix(path)); kind && !format) {
    const SourceFile& model = context.sources.add_placeholder(path);
    set_format(model, name_of(*kind), context);
    return read_lone_model(model, context);
  }
  if (!format) format = scene_format_of(path);
  if (!format) {
    // A file that cannot be read at all is reported as such.
    const TextStream stream(path, size_of_whole_lines, context);
    throw InputError(fmt::format("{}, or a model's in .{}, or give --format",
                                 unknown_extension<SceneFormat>(path),
                                 joined(kNames<ModelKind>, " .")));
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
    case SceneFormat::kNff:
      return read_whole(read_nff);
  }
}

}  // namespace

std::optional<SceneFormat> scene_format_of(const std::filesystem::path& path) {
  return named_by_extension<SceneFormat>(without_gzip_suffix(path));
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
