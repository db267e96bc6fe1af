// Fuzzes the checkpoint reader. It resumes from each input as it is, and again with correct
// checksums added, which the fuzzer would never find by chance. It also previews the latter.

#include <fmt/format.h>

#include <fstream>

#include "common/base/error.h"
#include "common/base/hash.h"
#include "master/output/checkpoint.h"
#include "master/run/saved_preview.h"

namespace mpitrace {
namespace {

void resume_from(const std::string& bytes) try {
  const std::filesystem::path path = "input.checkpoint";
  std::filesystem::remove(path);
  std::ofstream(path, std::ios::binary) << bytes;
  const StripLayout layout{3, 70, 8, 2};
  const OutputLock no_lock{std::vector<std::filesystem::path>()};
  const Checkpoint checkpoint(path, no_lock, true, IfExists::kResume,
                              {0, layout.strip_rows, {"abc", {{"depth", "4"}}}}, layout);
  for (int row = 0; row < layout.frames * layout.height; ++row) {
    if (checkpoint.has(row)) checkpoint.read(row);
  }
} catch (const InputError&) {
  // Rejecting the input is a correct outcome.
}

void preview_last_input() try {
  Options options;
  options.preview = "preview.png";
  options.quiet = true;
  preview_checkpoint("input.checkpoint", options);
} catch (const InputError&) {
  // Rejecting the input is a correct outcome.
}

std::string word(std::uint64_t value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// A zero byte in the input separates the header's lines from a record's content.
std::string with_checksums(std::string_view input) {
  const std::string_view lines = input.substr(0, input.find('\0'));
  const std::string_view content = input.substr(std::min(input.size(), lines.size() + 1));
  const std::string header = fmt::format("{}\nchecksum {:016x}\n", lines, hash_of(lines));
  // A record's size includes two words of its own: the size and the checksum.
  const std::string record = word(content.size() + 16).append(content);
  return header + record + word(hash_of(record, hash_of(header)));
}

}  // namespace
}  // namespace mpitrace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  mpitrace::resume_from({data, size});
  mpitrace::resume_from(mpitrace::with_checksums({data, size}));
  mpitrace::preview_last_input();
  return 0;
}
