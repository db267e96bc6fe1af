#include "common/formats/assets/model_file.h"

#include <fmt/ranges.h>

#include "common/formats/text/words.h"

namespace mpitrace {

void ModelFile::note(const std::string& message) {
  if (notes_.size() > Diagnostics::kMaxShown || !notes_.insert(message).second) return;
  context.diagnostics.note(
      fmt::format("{}: {}", printable(path.string()),
                  notes_.size() > Diagnostics::kMaxShown ? "more notes are not shown" : message));
}

void ModelFile::leave_out(std::string what) {
  constexpr std::size_t kMaxListed = 100;
  left_out_.insert(left_out_.size() < kMaxListed ? std::move(what) : "yet more");
}

void ModelFile::drop_faces(std::size_t count, std::string_view reason) {
  if (count > 0) leave_out(fmt::format("{} {}", counted(count, "face"), reason));
}

void ModelFile::note_what_is_left_out() {
  if (left_out_.empty()) return;
  context.diagnostics.note(
      fmt::format("{} is drawn without: {}", printable(path.string()), fmt::join(left_out_, "; ")));
}

}  // namespace mpitrace
