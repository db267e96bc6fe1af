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
  // The next two members are indexed by frame, from 0. A finished frame needs no rendering.
  std::function<PicturePlan(int)> picture_of;
  std::vector<bool> finished;
  // This is called with a frame and its checksum, once its files are published.
  std::function<void(int, const std::string&)> note_published = [](int, const std::string&) {};
};

// A reorder buffer that passes a batch's strips to its files in order. A strip that arrives early
// waits in memory, or spills to the checkpoint if the buffer is full.
class StripBuffer {
 public:
  static constexpr std::size_t kMaxBytesWaiting = std::size_t{32} << 20U;

  // The buffer starts with the checkpoint's strips.
  StripBuffer(StripBufferPlan plan, const OutputLock& lock, Checkpoint& checkpoint,
              std::size_t max_bytes_waiting = kMaxBytesWaiting);

  // Returns whether the strip needs no rendering. This is valid only before the first add().
  bool has(int strip) const;
  // Each strip may be added only once.
  void add(Strip strip);
  // Writes the next strip. Returns false if it has not arrived.
  bool write_next();
  // Copies all strips so far into the checkpoint. Later strips then go there as they arrive.
  void start_saving();
  bool has_open_frame() const { return files_.has_value(); }
  // Returns the frame whose files are being written.
  int open_frame() const {
    return std::min(next_strip_ / plan_.layout.per_frame(), plan_.layout.frames - 1);
  }
  // Returns a strip of that frame, counted from its top, if it has arrived.
  std::optional<Strip> read_finished(int index);
  // Publishes the last picture, once every strip has been added. Earlier frames are published as
  // soon as they are complete.
  void publish();

 private:
  int next_row() const { return next_strip_ * plan_.layout.strip_rows; }
  void open_unfinished_frame();
  void write(const Strip& strip);
  void close_frame();
  void publish_frame(bool durably);

  StripBufferPlan plan_;
  const OutputLock& lock_;
  Checkpoint& checkpoint_;
  std::optional<PictureFiles> files_;
  int files_frame_ = 0;
  Stopwatch frame_clock_;
  int next_strip_ = 0;
  // Whether every strip goes into the checkpoint as it arrives.
  bool saving_;
  // The key is a strip's first row.
  std::map<int, Strip> waiting_;
  std::size_t free_bytes_;
  // The number of unwritten strips that are only in the checkpoint.
  int spilled_ = 0;
};

}  // namespace mpitrace
