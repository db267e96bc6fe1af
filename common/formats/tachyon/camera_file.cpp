#include "common/formats/tachyon/camera_file.h"

#include "common/formats/camera_basis.h"
#include "common/formats/tachyon/words.h"

namespace mpitrace {
namespace {

// Poses take more memory than their text, so they are counted before any is stored.
void check_pose_count(std::string_view text) {
  constexpr std::int64_t kWordsOfAPose = 9;
  TachyonWords words(text);
  std::int64_t count = 0;
  for (SourceSpan word; !(word = words.next()).empty(); ++count) {
    if (count / kWordsOfAPose > kMaxFrameNumber)
      throw LimitError(word, "this frame's number", kMaxFrameNumber);
  }
}

std::vector<CameraBasis> read_poses(std::string_view text) {
  check_pose_count(text);
  TachyonWords words(text);
  std::vector<CameraBasis> poses;
  do {
    const SourceSpan place = words.peek();
    const Vec3 forward = words.vector("a coordinate of the view direction");
    const Vec3 up = words.vector("a coordinate of the up direction");
    poses.push_back(look_at({}, forward, up, place));
    poses.back().eye = words.vector("a coordinate of the eye");
  } while (!words.peek().empty());
  return poses;
}

}  // namespace

void read_camera_file(ReadContext& context) {
  const SourceFile& file = context.sources.load(context.options.camera_file);
  context.try_read([&] {
    std::vector<CameraBasis> poses = read_poses(file.text);
    const Camera camera = context.builder.scene.cameras.at(0);
    const CameraBasis declared = look_at({}, camera.forward, context.up, file.text);
    const FrameRange frames{0, static_cast<int>(poses.size()) - 1};
    context.camera_path = {
        frames, [=, poses = std::move(poses)](int frame) {
          if (frame > frames.last) {
            throw InputError(fmt::format("there is no frame {}: the camera file has frames 0 to {}",
                                         frame, frames.last));
          }
          const CameraBasis& pose = poses[frame];
          return repositioned(camera, pose.eye, motion_between(declared, pose));
        }};
  });
}

}  // namespace mpitrace
