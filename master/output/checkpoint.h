#pragma once

#include <future>
#include <map>

#include "common/image/strip_layout.h"
#include "master/output/checkpoint_format.h"
#include "master/output/output_lock.h"

namespace mpitrace {

// What to do about a checkpoint that is already there. kResumeOrSetAside renames one that cannot be
// resumed, by adding kSetAsideSuffix.
enum class IfExists : std::uint8_t { kRefuse, kResume, kDiscard, kResumeOrSetAside };
inline constexpr std::string_view kSetAsideSuffix = ".old";

// The finished strips of a run's current picture, in an append-only file that outlasts the job. The
// file is created only by the first append() or sync(), so a short render has none.
class Checkpoint {
 public:
  // Unless the checkpoint is `kept`, its file is an unlinked scratch file that only holds strips
  // which arrive early. The strip height comes from the header, not from `layout`. `lock` must
  // cover the path, and outlive the checkpoint. Throws InputError if an existing checkpoint is
  // refused or cannot be resumed.
  Checkpoint(std::filesystem::path path, const OutputLock& lock, bool kept, IfExists if_exists,
             CheckpointHeader header, StripLayout layout);

  // After a resume, the header has the saved checkpoint's progress and strip height.
  const CheckpointHeader& header() const { return header_; }
  const std::filesystem::path& path() const { return path_; }
  bool is_kept() const { return kept_; }
  // Returns whether there is a file that a later job could resume from.
  bool exists() const { return kept_ && file_.has_value(); }
  // Returns whether the resumed checkpoint had a torn or damaged tail, which was discarded.
  bool was_truncated() const { return was_truncated_; }
  // Returns whether the resumed checkpoint is from 0.1.0, which kept no hash of the scene's files.
  bool has_unchecked_scene() const { return has_unchecked_scene_; }
  // Returns why an older checkpoint was set aside, worded to follow its name, or an empty string.
  const std::string& reason_set_aside() const { return reason_set_aside_; }

  // A strip is identified by its first row.
  bool has(int first_row) const { return extents_.contains(first_row); }
  std::size_t size() const { return extents_.size(); }
  Strip read(int first_row) const;
  void append(const Strip& strip);

  // Creates the file if there is none, and starts syncing it to disk in the background. With
  // `wait`, returns only when the sync is complete.
  void sync(bool wait);

  // Drops the strips, and records the number of complete pictures and the hash of their files.
  void start_picture(int pictures_done, std::string files_hash = {});
  void remove();

 private:
  struct RecordExtent {
    std::uint64_t offset;
    std::uint64_t size;
  };

  void resume(StripLayout layout);
  void check_identity(const CheckpointHeader& saved) const;
  void create();
  void write_header();

  std::filesystem::path path_;
  const OutputLock& lock_;
  std::string name_;
  bool kept_;
  CheckpointHeader header_;
  std::optional<DiskFile> file_;
  // The header's hash seeds each record's checksum.
  std::uint64_t checksum_seed_ = 0;
  // The offset at which the next record goes.
  std::uint64_t end_ = 0;
  // The key is a strip's first row.
  std::map<int, RecordExtent> extents_;
  bool was_truncated_ = false;
  bool has_unchecked_scene_ = false;
  std::string reason_set_aside_;
  // This member is declared last, so that a pending sync ends before the file closes.
  std::future<void> syncing_;
};

// Throws the InputError for a checkpoint that is in the way under IfExists::kRefuse.
[[noreturn]] void refuse_checkpoint(const std::filesystem::path& path);

// Replaces the file, if there is one, with a copy. A frozen rank that has it open can then do no
// harm when it wakes.
void take_over_checkpoint(const std::filesystem::path& path, const OutputLock& lock);

}  // namespace mpitrace
