#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "common/base/time.h"
#include "common/image/strip_layout.h"
#include "master/output/checkpoint.h"
#include "master/output/picture_files.h"

namespace mpitrace {

struct StripBufferPlan {
  StripLayout layout;
  Encoding encoding;
  // By frame, from 0.
  std::function<PicturePlan(int)> picture_of;
  std::vector<bool> finished;
};

// A picture, or an animation's frames, on the way into files, which take strips in order. One that
// comes early waits in memory, or in the checkpoint if too many do.
class StripBuffer {
 public:
  static constexpr std::size_t kMaxBytesWaiting = std::size_t{32} << 20U;

  // It starts with the checkpoint's strips. `hash` is for the PictureFiles.
  StripBuffer(StripBufferPlan plan, const OutputLock& lock, Checkpoint& checkpoint,
              RunningHash* hash = nullptr, std::size_t most_bytes_waiting = kMaxBytesWaiting);

  // Before any is added: whether that strip needs no rendering.
  bool has(int strip) const;
  // Each strip once.
  void add(Strip strip);
  // Writes the next strip. Returns false if it has not come.
  bool write_next();
  // Puts all strips so far into the checkpoint. Later ones then go there as they come.
  void start_saving();
  // Once every strip is in. Frames before the last appear as soon as they are whole.
  void publish();

 private:
  int next_row() const { return next_strip_ * plan_.layout.rows; }
  void open_unfinished_frame();
  void write(const Strip& strip);
  void close_frame();

  StripBufferPlan plan_;
  const OutputLock& lock_;
  Checkpoint& checkpoint_;
  RunningHash* hash_;
  std::optional<PictureFiles> files_;
  Stopwatch frame_clock_;
  int next_strip_ = 0;
  bool saving_;
  // By first row.
  std::map<int, Strip> waiting_;
  std::size_t room_;
  // How many of the strips to be written are in the checkpoint alone.
  int spilled_ = 0;
};

}  // namespace mpitrace
