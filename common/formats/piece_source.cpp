#include "common/formats/piece_source.h"

#include <algorithm>
#include <utility>

#include "common/formats/places.h"

namespace mpitrace {
namespace {

// A buffer has this much room before its fresh bytes, which is enough for most left-over text.
constexpr std::size_t kHeadroom = std::size_t{16} << 10U;

void run_unless_failed(TextPiece& piece, const auto& step) {
  try {
    if (!piece.failure) step();
  } catch (...) {
    piece.failure = std::current_exception();
  }
}

void append_text(UninitializedVector<char>& buffer, std::string_view text) {
  buffer.resize(buffer.size() + text.size());
  std::ranges::copy(text, buffer.data() + buffer.size() - text.size());
}

}  // namespace

void PieceSource::Turns::take(std::size_t number, const auto& step) {
  std::unique_lock lock(mutex_);
  has_advanced_.wait(lock, [&] { return next_ == number; });
  step();
  ++next_;
  has_advanced_.notify_all();
}

PieceSource::PieceSource(const std::filesystem::path& path, std::uintmax_t earlier_bytes,
                         std::size_t piece_bytes, CutRule cut)
    : file_(path),
      piece_bytes_(piece_bytes),
      cut_rule_(cut),
      length_check_(earlier_bytes, file_.size_hint()) {}

std::uintmax_t PieceSource::most_pieces() const {
  return file_.can_seek() ? file_.size_hint() / piece_bytes_ + 3 : UINTMAX_MAX;
}

// The first piece is small, since the other threads wait while it is read.
std::size_t PieceSource::size_of(std::size_t number) const {
  return number == 0 ? piece_bytes_ / 16 + 1 : piece_bytes_;
}

std::string_view PieceSource::read(std::size_t number, TextPiece& piece) {
  std::string_view fresh;
  std::span<char> room;
  run_unless_failed(piece, [&] {
    piece.buffer.clear();
    piece.buffer.resize(kHeadroom + size_of(number) + 1);
    room = {piece.buffer.data() + kHeadroom, size_of(number)};
  });
  if (file_.can_seek()) {
    const std::uintmax_t offset = number == 0 ? 0 : size_of(0) + (number - 1) * piece_bytes_;
    run_unless_failed(piece, [&] { fresh = file_.read_at(offset, room); });
  } else {
    reading_.take(number, [&] { run_unless_failed(piece, [&] { fresh = file_.read(room); }); });
  }
  run_unless_failed(piece, [&] { refuse_binary(fresh); });
  return fresh;
}

void PieceSource::make_cut(std::size_t number, std::string_view fresh, TextPiece& piece) {
  if (is_exhausted_) fresh = {};
  is_exhausted_ = fresh.size() < size_of(number);
  piece.is_last = is_exhausted_ && (fresh.empty() || number == 0);
  length_check_.add(fresh);
  hash_.add(fresh);
  bytes_ += fresh.size();

  const std::size_t size = left_over_.size() + fresh.size();
  const bool fits = left_over_.size() <= kHeadroom;
  if (!fits) append_text(left_over_, fresh);
  char* const all = fits ? piece.buffer.data() + kHeadroom - left_over_.size() : left_over_.data();
  if (fits) std::ranges::copy(left_over_, all);

  const std::size_t text_bytes = size - context_bytes_;
  std::size_t cut = piece.is_last ? text_bytes : 0;
  if (!piece.is_last && text_bytes > std::max(Location::kBytesAfter, 2 * uncut_bytes_)) {
    cut = cut_rule_({all + context_bytes_, text_bytes - Location::kBytesAfter});
    uncut_bytes_ = cut == 0 ? text_bytes : 0;
  }
  if (cut == 0 && !piece.is_last) {
    if (fits) append_text(left_over_, fresh);
    piece.buffer[0] = '\0';
    piece.text = {piece.buffer.data(), 0};
    return;
  }
  if (!fits) {
    left_over_.push_back('\0');
    std::swap(piece.buffer, left_over_);
  }
  char* const start = fits ? all : piece.buffer.data();
  start[size] = '\0';
  piece.text = {start + context_bytes_, cut};
  context_bytes_ = std::min(context_bytes_ + cut, Location::kBytesBefore);
  left_over_.clear();
  append_text(left_over_, {piece.text.end() - context_bytes_, start + size});
}

void PieceSource::fill(std::size_t number, TextPiece& piece) noexcept {
  piece.failure = nullptr;
  const std::string_view fresh = read(number, piece);
  cutting_.take(number, [&] { run_unless_failed(piece, [&] { make_cut(number, fresh, piece); }); });
  if (!piece.failure) piece.extent = extent_of(piece.text);
}

}  // namespace mpitrace
