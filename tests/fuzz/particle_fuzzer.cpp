// Reads each input as the kind of particle file in MPITRACE_FUZZED, and traces a few pixels of its
// last frame. A .dcd or .xtc file goes with atoms.xyz, which scripts/fuzz.sh writes. The kind
// "looks" is the pairs of a particles line.

#include <fstream>
#include <nlohmann/json.hpp>

#include "common/formats/particles/packed_header.h"
#include "common/formats/read_scene.h"
#include "worker/render/build_scene.h"
#include "worker/render/tracer.h"

namespace mpitrace {
namespace {

// Gives a packed file the right checksums, as far as it can, so that the fuzzer gets past them.
void seal(std::string& file) try {
  constexpr std::size_t kPreamble = 32;
  const auto put = [&](std::size_t offset, auto number) {
    file.replace(offset, sizeof number, reinterpret_cast<const char*>(&number), sizeof number);
  };
  const std::size_t table = file.find('\n', kPreamble) + 1;
  const auto json = nlohmann::json::parse(file.substr(kPreamble, table - kPreamble));
  const std::size_t columns = json.at("columns").size();
  const std::size_t size = entry_bytes(columns);
  const std::size_t bricks = std::min(json.at("bricks").get<std::size_t>(), file.size() / size);
  std::uint64_t sum = 0;
  for (std::size_t i = 0, offset = table + bricks * size; i < bricks; ++i) {
    std::uint16_t count = 0;
    file.copy(reinterpret_cast<char*>(&count), sizeof count, table + i * size);
    const std::string rows = file.substr(offset, count * columns * sizeof(Value));
    put(table + i * size + sizeof sum, hash_of(rows));
    sum += entry_checksum(file.substr(table + i * size, size), i);
    offset += rows.size();
  }
  file.replace(file.find(json.at("table_checksum").get<std::string>()), 16,
               fmt::format("{:016x}", sum));
  put(20, static_cast<std::uint32_t>(table - kPreamble));
  put(24, hash_of(file.substr(kPreamble, table - kPreamble)));
} catch (const std::exception&) {
  // The reader gets the file as it is.
}

void read_and_trace(const std::string& kind, std::string bytes) {
  if (kind == "bricks") seal(bytes);
  if (kind == "looks") bytes = "C 0,0,-9 0,0,1 60\nparticles atoms.lammpstrj " + bytes;
  const std::string input = kind == "looks"   ? "input.rt"
                            : kind == "cloud" ? "input.ply"
                                              : "input." + kind;
  // Some file systems flush a file that is overwritten.
  std::filesystem::remove(input);
  std::ofstream(input, std::ios::binary) << bytes;

  ReadOptions options;
  const auto give = [&](std::string_view name, std::string_view value) {
    options.flags.push_back(checked_assignment(*find_setting(name), value));
  };
  give("resolution", "4x2");
  give("samples", "1");
  const bool is_coordinates = kind == "dcd" || kind == "xtc";
  if (is_coordinates) give("trajectory", input);
  // The input's length chooses among looks that read other columns.
  constexpr std::array kColumns = {"auto", "auto", "z", "id", "chain", "resid", "beta", "vx"};
  if (kind != "looks") {
    give("frame", "last");
    give("cell", "on");
    give("colour-by", kColumns[bytes.size() % kColumns.size()]);
    give("select", bytes.size() % 3 == 0 ? "x>1 or y<=z" : "all");
  }
  ReadContext context(options);
  read_scene(is_coordinates ? "atoms.xyz" : input, std::nullopt, context);
  context.diagnostics.to_text(context.sources);
  const Scene& scene = context.builder.scene;
  if (context.diagnostics.failed()) return;
  for (const ParticleSource& source : context.particle_sources) legend_svg({&source.legend, 1});
  // Only these two can give the tracer anything but finite spheres, and tracing is slow to set up.
  if ((kind != "bricks" && kind != "looks" && bytes.size() % 16 != 0) || scene.params.depth > 5)
    return;
  const BuiltScene built = build_scene(scene, scene.views.at(0), {});
  PixelRows pixels;
  pixels.reshape(scene.window(), scene.params.channels.count());
  make_tracer(built, Isa::kAuto)->render(scene.window(), pixels, 0);
}

}  // namespace
}  // namespace mpitrace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const char* kind = std::getenv("MPITRACE_FUZZED");
  try {
    mpitrace::read_and_trace(kind == nullptr ? "xyz" : kind, {data, size});
  } catch (const mpitrace::InputError&) {
    // Rejecting the input is a correct outcome.
  }
  return 0;
}
