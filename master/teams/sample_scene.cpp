#include "master/teams/sample_scene.h"

#include "common/base/stop_signals.h"
#include "common/formats/particles/load_particles.h"

namespace mpitrace {
namespace {

// Returns 0 for anything but a regular file.
std::uintmax_t size_of_scene(const std::string& path) {
  std::error_code no_regular_file;
  const std::uintmax_t size = std::filesystem::file_size(path, no_regular_file);
  return no_regular_file ? 0 : size;
}

// Returns the largest file among a few evenly spaced scenes, or null if none has a size.
template <class SceneAt>
const SceneFile* largest_of_some(std::size_t scenes, const SceneAt& scene_at) {
  constexpr std::size_t kMaxCompared = 32;
  const SceneFile* largest = nullptr;
  std::uintmax_t largest_size = 0;
  const std::size_t count = std::min(kMaxCompared, scenes);
  for (std::size_t i = 1; i <= count; ++i) {
    const SceneFile* const scene = scene_at(i * scenes / count - 1);
    const std::uintmax_t size = size_of_scene(scene->path);
    if (size <= largest_size) continue;
    largest = scene;
    largest_size = size;
  }
  return largest;
}

}  // namespace

SampleScene read_sample(const Job& job, const std::vector<const SceneFile*>& scenes) {
  const SceneFile* const largest =
      largest_of_some(scenes.size(), [&](std::size_t i) { return scenes[i]; });
  if (largest == nullptr) return {};

  SampleScene sample;
  const std::uint64_t peak_before = peak_resident_bytes();
  try {
    const Interruptible interruptible;
    Options options = options_for_scene(job.options, *largest);
    options.read_options.check = false;
    Remarks unused;
    if (const std::optional<LoadedScene> loaded =
            load_scene(options, {}, unused, readers_of_group(job.rank.world, options))) {
      for (const InputFile& file : loaded->files) sample.files.push_back(file.path);
    }
  } catch (const InputError&) {
    // The team that is dealt the scene reports this.
  }
  // A team builds one scene, shares it, and reads the next meanwhile.
  constexpr int kPeakOverReading = 3;
  sample.bytes_needed = kPeakOverReading * (peak_resident_bytes() - peak_before);
  release_free_memory();
  return sample;
}

SampleScene sample_of_particles(const LoadedScene& loaded, const std::string& path,
                                const std::vector<SceneFile>& scenes) {
  SampleScene sample;
  for (const InputFile& file : loaded.files) sample.files.push_back(file.path);
  double particles = 0;
  for (const ParticleSource& source : loaded.particle_sources) {
    if (!source.trajectory) continue;
    const std::vector<Frame>& frames = source.trajectory->atoms.frames;
    particles +=
        static_cast<double>(std::ranges::max_element(frames, {}, &Frame::records)->records);
  }
  const SceneFile* const largest =
      largest_of_some(scenes.size(), [&](std::size_t i) { return &scenes[i]; });
  if (const std::uintmax_t size = size_of_scene(path); size > 0 && largest != nullptr)
    particles *= static_cast<double>(size_of_scene(largest->path)) / static_cast<double>(size);
  // A team holds one frame while it reads the next.
  sample.bytes_needed = 2 * kPeakBytesPerParticle * static_cast<std::uint64_t>(particles);
  return sample;
}

}  // namespace mpitrace
