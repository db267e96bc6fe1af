#include "master/run/finished_video.h"

#include <set>

#include "common/base/hash.h"
#include "master/output/video.h"
#include "master/run/finished_still.h"

namespace mpitrace {
namespace {

class VideoRequest {
 public:
  explicit VideoRequest(const Options& options) {
    hash_.add(fmt::format("{} {}\n", hash_request(options), options.fps.value_or(kDefaultFps)));
  }

  // The path counts, since it decides the format, and which files the scene's own names lead to.
  void add(const SceneFile& scene, std::uint64_t contents) {
    hash_.add(fmt::format("{} {:016x} {}\n", scene.frame, contents, scene.path));
    for (const InputFile& file : scene.frame_inputs)
      hash_.add(fmt::format("{:016x}\n", file.hash.value_or(0)));
  }

  std::string hex() const { return hash_.hex(); }

 private:
  RunningHash hash_;
};

}  // namespace

Manifest manifest_of_video(const Options& options, const std::vector<InputFile>& files) {
  Manifest manifest{VideoRequest(options).hex(), {}};
  manifest.scene = options.scene;
  manifest.files = files;
  return manifest;
}

std::optional<Manifest> manifest_of_video(const Options& options,
                                          const std::vector<SceneFile>& scenes,
                                          const std::vector<std::filesystem::path>& frames) {
  VideoRequest request(options);
  std::set<std::pair<std::filesystem::path, std::optional<std::uint64_t>>> others;
  for (std::size_t i = 0; i < scenes.size(); ++i) {
    const std::optional<Manifest> of_frame = read_manifest(frames[i], name_of(ImageFormat::kPng));
    if (!of_frame) return std::nullopt;
    std::uint64_t contents = 0;
    for (const InputFile& file : of_frame->files) {
      if (file.is_frame) {
        // Only the master's own search can vouch for a frame.
        if (std::ranges::count(scenes[i].frame_inputs, file.hash, &InputFile::hash) == 0)
          return std::nullopt;
      } else if (file.path == of_frame->scene) {
        contents = file.hash.value_or(0);
      } else {
        others.emplace(file.path, file.hash);
      }
    }
    request.add(scenes[i], contents);
  }
  Manifest manifest{request.hex(), {}};
  for (const auto& [path, hash] : others) manifest.files.push_back({path, hash});
  return manifest;
}

std::optional<Manifest> find_finished_video(const Options& options,
                                            const std::vector<SceneFile>& scenes,
                                            const std::vector<std::filesystem::path>& pictures,
                                            const std::vector<InputFile>& known) {
  if (options.video.empty() || options.if_exists != IfExists::kResume || options.read_options.check)
    return std::nullopt;
  std::optional<Manifest> manifest = read_manifest(options.video, kVideoFormat);
  if (!manifest || (!has_only_a_video(options) && manifest->pictures != hash_versions(pictures)) ||
      !are_unchanged(*manifest, scenes.empty() ? options.scene : "", known))
    return std::nullopt;
  VideoRequest request(options);
  for (const SceneFile& scene : scenes) {
    const bool is_trajectory =
        scene.is_trajectory_frame &&
        std::ranges::count(scene.frame_inputs, std::filesystem::path(scene.path),
                           &InputFile::path) > 0;
    request.add(scene, is_trajectory ? 0 : hash_input(scene.path).value_or(0));
  }
  return request.hex() == manifest->request ? manifest : std::nullopt;
}

}  // namespace mpitrace
