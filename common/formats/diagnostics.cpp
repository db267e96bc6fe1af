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
  static_assert(Location::kBytesBefore == 4 * kWidth && Location::kBytesAfter == 4 * (kWidth + 1));
  std::u32string lead = printable_characters(location.before);
  const std::size_t unseen = location.position.characters - count_characters(location.before);
  const std::size_t column = unseen + lead.size() + 1;

  if (lead.size() > kLongestLead) lead.replace(0, lead.size() - kLongestLead + 3, U"...");
  std::u32string line = lead + printable_characters(location.after);
  if (line.size() > kWidth) line = line.substr(0, kWidth - 3) + U"...";
  return {column, fmt::format("  {}\n  {:>{}}\n", to_utf8(line), '^', lead.size() + 1)};
}

}  // namespace

void Diagnostics::error(SourceSpan place, std::string message) {
  if (!is_full()) errors_.push_back({places_.keep(place), std::move(message), 1, true});
}

void Diagnostics::last_error(SourceSpan place, std::string message) {
  error(place, std::move(message));
  closed_ = true;
}

void Diagnostics::warn(SourceSpan place, const std::string& message, std::size_t count) {
  if (const auto known = warnings_.find(message); known != warnings_.end()) {
    known->second.count += count;
  } else if (warnings_.size() < kMaxShown) {
    warnings_.emplace(message,
                      Entry{places_.keep(place), message, count, strict_, warnings_.size()});
  } else {
    warnings_dropped_ = true;
  }
}

void Diagnostics::add_warnings(const Diagnostics& other) {
  std::vector<const Entry*> in_order(other.warnings_.size());
  for (const auto& [message, entry] : other.warnings_) in_order[entry.rank] = &entry;
  for (const Entry* entry : in_order) warn(entry->place, entry->message, entry->count);
}

std::string Diagnostics::to_text(const Sources& sources) const {
  std::vector<std::pair<Location, const Entry*>> located;
  for (const Entry& entry : errors_) located.emplace_back(places_.locate(entry.place), &entry);
  for (const auto& [message, entry] : warnings_) {
    located.emplace_back(places_.locate(entry.place), &entry);
  }
  std::ranges::stable_sort(located, {}, [](const auto& each) {
    return std::tuple(each.first.file, each.first.position.line, each.first.position.bytes);
  });

  std::string text;
  std::size_t errors = 0;
  for (const auto& [location, entry] : located) {
    if (entry->is_error && ++errors > kMaxShown) continue;
    const auto [column, lines] = excerpt(location);
    const std::string count = entry->count > 1 ? fmt::format(" ({} times)", entry->count) : "";
    text += fmt::format("{}:{}: {}: {}{}\n{}",
                        sources.describe({location.file, location.position.line}), column,
                        entry->is_error ? "error" : "warning", entry->message, count, lines);
  }
  if (errors > kMaxShown || warnings_dropped_) text += "mpitrace: more messages are not shown\n";
  return text;
}

}  // namespace mpitrace
