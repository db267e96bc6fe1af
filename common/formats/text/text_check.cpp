#include "common/formats/text/text_check.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/error.h"
#include "common/formats/limits.h"

namespace mpitrace {
namespace {

void check_scene_bytes(std::uintmax_t bytes) {
  if (bytes <= kMaxSceneBytes) return;
  throw InputError(
      fmt::format("the scene's text is beyond the limit of {} PiB", kMaxSceneBytes >> 50U));
}

}  // namespace

void refuse_binary(std::string_view text) {
  if (text.find('\0') != std::string_view::npos)
    throw InputError("it is binary or UTF-16; save it as UTF-8 text");
}

void refuse_utf16(std::string_view head) {
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff"))
    throw InputError("it is UTF-16; save it as UTF-8 text");
}

LengthCheck::LengthCheck(std::uintmax_t earlier_bytes, std::uintmax_t size_hint)
    : bytes_(earlier_bytes) {
  check_scene_bytes(earlier_bytes + size_hint);
}

void LengthCheck::add(std::string_view text) {
  constexpr std::string_view kBetweenWords = " \t\r\n,";
  // A run is no longer than the limit, so every overlong word crosses a boundary between runs.
  for (std::size_t first = 0; first < text.size(); first += kMaxWordBytes) {
    const std::string_view run = text.substr(first, kMaxWordBytes);
    const std::size_t head = std::min(run.find_first_of(kBetweenWords), run.size());
    word_bytes_ += head;
    if (word_bytes_ > kMaxWordBytes)
      throw InputError(fmt::format("a word is beyond the limit of {} characters", kMaxWordBytes));
    if (head < run.size()) word_bytes_ = run.size() - 1 - run.find_last_of(kBetweenWords);
  }
  check_scene_bytes(bytes_ += text.size());
}

}  // namespace mpitrace
