#include "master/output/video.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/algorithm/string/split.hpp>
#include <boost/endian/conversion.hpp>
#include <csignal>
#include <cstring>

#include "common/base/stop_signals.h"
#include "common/formats/text/file_bytes.h"
#include "common/formats/text/words.h"
#include "master/output/folder_listing.h"

namespace mpitrace {
namespace {

struct FrameShape {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  bool has_alpha = false;
};

// A PNG file has its width at byte 16, its height at byte 20, and its colour type at byte 25.
FrameShape shape_of_png(const std::filesystem::path& path) {
  constexpr std::size_t kHeaderBytes = 26;
  constexpr unsigned kAlphaBit = 4;
  const std::string header = read_bytes(path, 0, kHeaderBytes);
  if (header.size() < kHeaderBytes)
    throw std::runtime_error(fmt::format("cannot read {}", printable(path.string())));
  const auto* bytes = reinterpret_cast<const unsigned char*>(header.data());
  return {boost::endian::load_big_u32(bytes + 16), boost::endian::load_big_u32(bytes + 20),
          (bytes[25] & kAlphaBit) != 0};
}

// Browsers and PowerPoint need H.264 with 4:2:0 chroma, and that needs even sides. A last row or
// column is repeated to get them, so that no pixel is resampled.
std::string filters_for(const FrameShape& shape) {
  const auto [width, height, has_alpha] = shape;
  // In 8 bits, ffmpeg 9 darkens even the opaque pixels.
  const char* const over_black = has_alpha ? "format=gbrap16le,premultiply=inplace=1," : "";
  return fmt::format(
      "{4}scale={0}:{1}:force_original_aspect_ratio=decrease,format=gbrp,pad={0}:{1}:-1:-1,"
      "pad={0}+{2}:{1}+{3},fillborders=right={2}:bottom={3}:mode=smear,"
      "scale=out_color_matrix=bt709:out_range=tv,format=yuv420p,setsar=1,"
      // From version 7.1, ffmpeg takes these tags from the frames, and not from its options.
      "setparams=color_primaries=bt709:color_trc=iec61966-2-1",
      width, height, width % 2, height % 2, over_black);
}

std::vector<std::string> ffmpeg_arguments(const VideoPlan& plan,
                                          const std::filesystem::path& part) {
  const FrameShape shape = shape_of_png(plan.frames.front());
  // x264 follows -crf. OpenH264, which builds without x264 have, follows only the bit rate.
  constexpr double kBitsPerPixel = 0.5;
  const double bit_rate =
      std::clamp(kBitsPerPixel * shape.width * shape.height * plan.fps, 2e6, 2e8);
  // Without -xerror, ffmpeg 4 and 5 exit with 0 when the disk fills as they finish the file.
  // clang-format off
  return {plan.ffmpeg, "-hide_banner", "-loglevel", "error", "-xerror", "-y",
          "-f", "image2pipe", "-c:v", "png", "-framerate", fmt::format("{}", plan.fps),
          "-i", "pipe:0",
          "-vf", filters_for(shape),
          "-c:v", "h264", "-crf", "18", "-b:v", fmt::format("{:.0f}", bit_rate),
          "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1",
          "-movflags", "+faststart", "-f", "mp4", part};
  // clang-format on
}

// A child process that reads from a pipe. It is killed unless finish() has been called.
class PipedChild {
 public:
  explicit PipedChild(std::vector<std::string> arguments) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail(errno);
    input_ = ends[1];
    std::vector<char*> pointers(arguments.size() + 1);
    std::ranges::transform(arguments, pointers.begin(), [](auto& word) { return word.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    // Unlike fork(), this is safe beside a network driver's pinned memory.
    const int error =
        posix_spawn(&process_, pointers[0], &actions, nullptr, pointers.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    if (error == 0) return;
    close(input_);
    fail(error);
  }

  ~PipedChild() {
    if (input_ < 0) return;
    kill(process_, SIGKILL);
    finish();
  }
  PipedChild(const PipedChild&) = delete;
  PipedChild& operator=(const PipedChild&) = delete;

  // Returns false if the child has closed the pipe.
  bool write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = ::write(input_, bytes.data(), bytes.size());
      if (written < 0) return false;
      bytes.remove_prefix(written);
    }
    return true;
  }

  // Closes the pipe, waits for the child, and returns whether it has succeeded.
  bool finish() {
    close(std::exchange(input_, -1));
    int status = 0;
    return waitpid(process_, &status, 0) == process_ && status == 0;
  }

 private:
  [[noreturn]] static void fail(int error) {
    throw std::runtime_error(fmt::format("cannot start ffmpeg: {}", std::strerror(error)));
  }

  pid_t process_ = 0;
  int input_ = -1;
};

}  // namespace

bool is_video(const std::filesystem::path& path) {
  return equal_ignoring_case(path.extension().string(), ".mp4");
}

std::filesystem::path folder_of_frames(const std::filesystem::path& video) {
  return video.native() + ".frames";
}

ImagePath frames_of_video(const std::filesystem::path& video) {
  return {folder_of_frames(video) / "####.png", ImageFormat::kPng};
}

int find_video_frame(const std::vector<ImagePath>& images) {
  const auto found = std::ranges::find_if(images, [](const ImagePath& image) {
    return image.format == ImageFormat::kPng &&
           (asks_for_number(image) || !is_named_after_scene(image));
  });
  return found == images.end() ? -1 : static_cast<int>(found - images.begin());
}

std::filesystem::path find_ffmpeg() {
  const char* const variable = std::getenv("PATH");
  std::vector<std::string> folders;
  boost::split(folders, std::string(variable == nullptr ? "" : variable),
               [](char letter) { return letter == ':'; });
  for (const std::string& folder : folders) {
    std::filesystem::path path = std::filesystem::path(folder.empty() ? "." : folder) / "ffmpeg";
    std::error_code missing;
    if (std::filesystem::is_regular_file(path, missing) && access(path.c_str(), X_OK) == 0)
      return path;
  }
  throw InputError(
      "an .mp4 file needs ffmpeg, and there is none on PATH; install it, load its module, or "
      "write frames with -o '####.png'");
}

std::vector<std::string> notes_on_video(const VideoPlan& plan) {
  const FrameShape first = shape_of_png(plan.frames.front());
  std::vector<std::string> notes;
  if (first.has_alpha) notes.emplace_back("a video cannot hold alpha, so its background is black");
  // This is the largest frame of H.264's level 5.2, beyond which few players go.
  constexpr std::uint64_t kMaxPlayablePixels = 4096 * 2304;
  if (std::uint64_t{first.width} * first.height > kMaxPlayablePixels)
    notes.emplace_back("many players cannot show a video that is larger than 4096x2304");
  const auto other = std::ranges::find_if(plan.frames, [&](const std::filesystem::path& frame) {
    const FrameShape shape = shape_of_png(frame);
    return shape.width != first.width || shape.height != first.height;
  });
  if (other != plan.frames.end()) {
    notes.push_back(
        fmt::format("frames of other sizes, such as frame {}, are scaled to fit the first one's "
                    "{}x{}; --resolution gives all one size",
                    other->stem().string(), first.width, first.height));
  }
  return notes;
}

bool write_video(const VideoPlan& plan) {
  OutputFile file(plan.path);
  // The part file's path is absolute, so ffmpeg cannot take it for an option or a protocol.
  PipedChild ffmpeg(ffmpeg_arguments(plan, file.disk_file().path()));
  const bool took_all = std::ranges::all_of(plan.frames, [&](const std::filesystem::path& frame) {
    return received_stop_signal() == 0 && ffmpeg.write(read_bytes(frame));
  });
  if (!took_all || !ffmpeg.finish() || file.disk_file().size() == 0) {
    if (received_stop_signal() != 0) return false;
    throw std::runtime_error(fmt::format(
        "ffmpeg could not write {}; the frames stay in {}, and --resume tries again",
        printable(plan.path.string()), printable(plan.frames.front().parent_path().string())));
  }
  // The video must reach the disk before its frames are removed.
  file.sync(true);
  file.publish();
  if (plan.manifest) write_manifest(*plan.manifest, file, kVideoFormat, plan.may_add_manifest_file);
  if (!plan.has_own_frames || plan.keeps_frames) return true;
  for (const std::filesystem::path& frame : plan.frames) remove_with_manifest(frame);
  return true;
}

void remove_used_frames(const std::filesystem::path& video) {
  const std::filesystem::path folder = folder_of_frames(video);
  const auto made = std::filesystem::last_write_time(video);
  for (const std::string& name : names_in(folder)) {
    std::error_code gone;
    // A later frame belongs to another render, which is unfinished.
    if (name.ends_with(".png") && std::filesystem::last_write_time(folder / name, gone) <= made)
      remove_with_manifest(folder / name);
  }
}

}  // namespace mpitrace
