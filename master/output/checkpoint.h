#pragma once

#include <future>
#include <map>

#include "common/image/strip_layout.h"
#include "master/output/checkpoint_format.h"
#include "master/output/disk_file.h"

namespace mpitrace {

// What to do about a checkpoint that is already there.
enum class IfExists : std::uint8_t { kRefuse, kResume, kDiscard };

// The finished strips of a run's current picture, in a file that outlasts the job. The file is made
// only when the first is appended, so a short render has none.
class Checkpoint {
 public:
  // One that is not `kept` is a nameless file, which serves only to hold strips that wait.
  // The header gives the layout's rows. The caller keeps other jobs from the path.
  // Throws InputError if an earlier one is in the way, or cannot be resumed.
  Checkpoint(std::filesystem::path path, bool kept, IfExists if_exists, CheckpointHeader header,
             StripLayout layout);

  // That of the earlier one, if it is resumed.
  const CheckpointHeader& header() const { return header_; }
  const std::filesystem::path& path() const { return path_; }
  bool is_kept() const { return kept_; }
  bool exists() const { return kept_ && file_.has_value(); }
  // Whether the earlier one had a torn or damaged tail.
  bool was_cut() const { return was_cut_; }
  // Whether the earlier one was of 0.1.0, which kept no hash of the scene's files.
  bool has_unchecked_scene() const { return has_unchecked_scene_; }

  // Strips are named by their first rows.
  bool has(int first_row) const { return extents_.contains(first_row); }
  std::size_t size() const { return extents_.size(); }
  Strip read(int first_row) const;
  void append(const Strip& strip);

  // Makes the file if there is none, and starts it on its way to the disk.
  void sync(bool wait);

  // Drops the strips, and notes that so many pictures are whole.
  void start_picture(int pictures_done, std::string files_done = {});
  void remove();

 private:
  struct RecordExtent {
    std::uint64_t offset;
    std::uint64_t size;
  };

  void resume(StripLayout layout);
  void check_identity(const CheckpointHeader& saved) const;
  void find_strips(StripLayout layout);
  void create();
  void write_header();

  std::filesystem::path path_;
  std::string name_;
  bool kept_;
  CheckpointHeader header_;
  std::optional<DiskFile> file_;
  std::uint64_t seed_ = 0;
  std::uint64_t end_ = 0;
  std::map<int, RecordExtent> extents_;
  bool was_cut_ = false;
  bool has_unchecked_scene_ = false;
  // Last, so that it ends before the file closes.
  std::future<void> syncing_;
};

}  // namespace mpitrace
