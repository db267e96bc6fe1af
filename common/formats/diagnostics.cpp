#include "common/formats/diagnostics.h"

#include <algorithm>
#include <tuple>

#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

// Returns the location's column, counted from 1, and the source line with a caret below it.
std::pair<std::size_t, std::string> excerpt(const Location& location) {
  constexpr std::size_t kWidth = 156;
  constexpr std::size_t kLongestLead = 120;
  // A UTF-8 character has at most four bytes.
  constexpr std::size_t kMaxBytes = 4 * kWidth;
  const std::string_view unseen = location.before.substr(
      0, location.before.size() - std::min(location.before.size(), kMaxBytes));
  const auto starts_character = [](unsigned char byte) { return (byte & 0xc0U) != 0x80U; };
  std::u32string lead = printable_characters(location.before.substr(unseen.size()));
  const std::size_t column = std::ranges::count_if(unseen, starts_character) + lead.size() + 1;

  if (lead.size() > kLongestLead) lead.replace(0, lead.size() - kLongestLead + 3, U"...");
  std::u32string line = lead + printable_characters(location.after.substr(0, kMaxBytes + 4));
  if (line.size() > kWidth) line = line.substr(0, kWidth - 3) + U"...";
  return {column, fmt::format("  {}\n  {:>{}}\n", to_utf8(line), '^', lead.size() + 1)};
}

}  // namespace

void Diagnostics::error(SourceSpan place, std::string message) {
  if (!is_full()) errors_.push_back({place, std::move(message), 1, true});
}

void Diagnostics::last_error(SourceSpan place, std::string message) {
  error(place, std::move(message));
  closed_ = true;
}

void Diagnostics::warn(SourceSpan place, const std::string& message) {
  if (const auto known = warnings_.find(message); known != warnings_.end()) {
    ++known->second.count;
  } else if (warnings_.size() < kMaxShown) {
    warnings_.emplace(message, Entry{place, message, 1, strict_});
  } else {
    warnings_dropped_ = true;
  }
}

std::string Diagnostics::to_text(const Sources& sources) const {
  std::vector<std::pair<Location, const Entry*>> located;
  for (const Entry& entry : errors_) located.emplace_back(sources.locate(entry.place), &entry);
  for (const auto& [message, entry] : warnings_) {
    located.emplace_back(sources.locate(entry.place), &entry);
  }
  std::ranges::stable_sort(located, {}, [](const auto& each) {
    return std::tuple(each.first.file_number, each.first.line, each.first.before.size());
  });

  std::string text;
  std::size_t errors = 0;
  for (const auto& [location, entry] : located) {
    if (entry->is_error && ++errors > kMaxShown) continue;
    const auto [column, lines] = excerpt(location);
    const std::string count = entry->count > 1 ? fmt::format(" ({} times)", entry->count) : "";
    text += fmt::format("{}:{}:{}: {}: {}{}\n{}", location.file, location.line, column,
                        entry->is_error ? "error" : "warning", entry->message, count, lines);
  }
  if (errors > kMaxShown || warnings_dropped_) text += "mpitrace: more messages are not shown\n";
  return text;
}

}  // namespace mpitrace
