#include "common/formats/places.h"

#include <algorithm>
#include <stdexcept>

namespace mpitrace {
namespace {

std::string_view shown_after(const char* from) {
  std::size_t size = 0;
  while (size < Location::kBytesAfter && from[size] != '\0' && from[size] != '\r' &&
         from[size] != '\n')
    ++size;
  return {from, size};
}

}  // namespace

TextPosition Places::Text::position_of(SourceSpan place) const {
  const auto offset = static_cast<std::size_t>(place.data() - text.data());
  last = offset < last_offset ? start.after(text.substr(0, offset))
                              : last.after(text.substr(last_offset, offset - last_offset));
  last_offset = offset;
  return last;
}

void Places::add(std::string_view text, std::size_t file, TextPosition start, Lifetime lifetime) {
  texts_.emplace(text.data(), Text{text, file, lifetime, start});
}

const Places::Text* Places::find(SourceSpan place) const {
  const auto found = texts_.lower_bound(place.data());
  if (found == texts_.end() || std::greater<>()(place.data(), found->second.text.end()))
    return nullptr;
  return &found->second;
}

const Places::Text& Places::text_of(SourceSpan place) const {
  const Text* const text = find(place);
  if (text == nullptr) throw std::logic_error("a message points outside the scene's text");
  return *text;
}

SourceSpan Places::keep(SourceSpan place) {
  const Text* const text = find(place);
  if (text == nullptr || text->lifetime == Lifetime::kLasting) return place;
  const Location location = locate(place);
  const std::string_view shown(location.before.begin(), shown_after(place.end()).end());
  auto* const copy = static_cast<char*>(copies_.allocate(shown.size() + 1, 1));
  *std::ranges::copy(shown, copy).out = '\0';
  const SourceSpan kept(copy + location.before.size(), place.size());
  add(kept, location.file, location.position, Lifetime::kLasting);
  return kept;
}

Location Places::locate(SourceSpan place) const {
  const Text& text = text_of(place);
  const TextPosition position = text.position_of(place);
  const std::size_t before = std::min<std::size_t>(position.bytes, Location::kBytesBefore);
  return {text.file, position, {place.data() - before, before}, shown_after(place.data())};
}

FileLine Places::line_of(SourceSpan place) const {
  const Text& text = text_of(place);
  return {text.file, text.position_of(place).line};
}

}  // namespace mpitrace
