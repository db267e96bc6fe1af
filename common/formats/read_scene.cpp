#include "common/formats/read_scene.h"

#include "common/formats/assets/model.h"
#include "common/formats/complete_scene.h"
#include "common/formats/readers.h"
#include "common/formats/tachyon/camera_file.h"
#include "common/formats/text/extension.h"

namespace mpitrace {
namespace {

// SceneFormat indexes this table.
constexpr std::array kReaders = {read_rt, read_sff, read_contest, read_nff, read_tachyon};

void set_format(const SourceFile& file, std::string_view format, ReadContext& context) {
  context.format = format;
  for (const Assignment& flag : context.options.flags)
    context.warn_if_ignored(flag, SourceSpan(file.text).substr(0, 0));
}

void run_reader(const std::filesystem::path& path, std::optional<SceneFormat> format,
                ReadContext& context) {
  if (const auto kind = named_by_extension<ModelKind>(without_gzip_suffix(path)); kind && !format) {
    const SourceFile& model = context.sources.add_placeholder(path);
    set_format(model, name_of(*kind), context);
    return read_lone_model(model, context);
  }
  const SourceFile& file = context.sources.load(path);
  if (!format) format = scene_format_of(path);
  if (!format) {
    throw InputError(fmt::format("{}, or a model's in .{}, or give --format",
                                 unknown_extension<SceneFormat>(path),
                                 joined(kNames<ModelKind>, " .")));
  }
  set_format(file, name_of(*format), context);
  kReaders[static_cast<std::size_t>(*format)](file, context);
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
