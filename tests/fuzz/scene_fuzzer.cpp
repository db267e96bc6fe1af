// Reads each input as a file with the extension in MPITRACE_FUZZED, and renders a few pixels of it.
// A .mtl input is read through painted.obj, which scripts/fuzz.sh writes, and an .image input is
// only decoded.

#include <cstdlib>
#include <fstream>

#include "common/base/error.h"
#include "common/formats/assets/decode_image.h"
#include "common/formats/read_scene.h"
#include "common/formats/text/file_bytes.h"
#include "worker/render/build_scene.h"
#include "worker/render/tracer.h"

namespace mpitrace {
namespace {

void render_a_little(Scene& scene) {
  RenderParams& params = scene.params;
  for (int* count : {&params.depth, &params.samples_across, &params.sampling.samples,
                     &params.sampling.light_rays, &params.occlusion.rays}) {
    *count = std::min(*count, 4);
  }
  const Rect window = scene.window();
  scene.crop = {window.left + window.width / 2,
                std::min(4, (window.width + 1) / 2),
                {window.rows.first + window.rows.count / 2, 1}};
  // The plan claims 100 pictures' worth of work, so that item and light buffers are worth building.
  const BuiltScene built = build_scene(scene, scene.views.at(0), {Isa::kAuto, 1, 100});
  PixelRows pixels;
  pixels.reshape(scene.crop, params.channels.count());
  make_tracer(built, Isa::kAuto)->render(scene.crop, pixels, 0);
}

void read_and_render(const std::filesystem::path& path) {
  if (path.extension() == ".image") {
    constexpr std::size_t kMaxTexels = 1U << 16U;
    decode_image(read_bytes(path), kMaxTexels);
    return;
  }
  const ReadOptions options;
  ReadContext context(options);
  read_scene(path.extension() == ".mtl" ? "painted.obj" : path, std::nullopt, context);
  context.diagnostics.to_text(context.sources);
  if (!context.diagnostics.failed()) render_a_little(context.builder.scene);
}

}  // namespace
}  // namespace mpitrace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const char* extension = std::getenv("MPITRACE_FUZZED");
  const std::string path = std::string("input.") + (extension == nullptr ? "rt" : extension);
  // Some file systems flush a file that is overwritten.
  std::filesystem::remove(path);
  std::ofstream(path, std::ios::binary).write(data, static_cast<std::streamsize>(size));
  try {
    mpitrace::read_and_render(path);
  } catch (const mpitrace::InputError&) {
    // Rejecting the input is a correct outcome.
  }
  return 0;
}
