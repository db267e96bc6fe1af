#include "common/formats/assets/model_stream.h"

#include "common/base/parallel_for.h"
#include "common/formats/text/extension.h"
#include "common/formats/text/file_bytes.h"

namespace mpitrace {

void ModelStream::Piece::in_turn(const std::function<void()>& step) {
  const std::size_t line_ends = stream_.is_text_ ? extent_of(bytes()).line : 0;
  std::unique_lock lock(stream_.turns_);
  stream_.turn_passed_.wait(lock, [&] { return stream_.turn_ == number_; });
  last_line_ = stream_.line_ += line_ends;
  // The next piece still waits for the lock, and gets its turn even if `step` throws.
  had_turn_ = true;
  ++stream_.turn_;
  stream_.turn_passed_.notify_all();
  step();
}

std::size_t ModelStream::Piece::line_at(const char* place) const {
  return last_line_ - extent_of({place, bytes().end()}).line;
}

ModelStream::ModelStream(std::filesystem::path path, Sources& sources) : path_(std::move(path)) {
  // A binary STL file's title may start as gzip data does, so only the name says what is packed.
  if (path_ == without_gzip_suffix(path_) && read_bytes(path_, 0, 2) == "\x1f\x8b") {
    const std::string bytes = sources.read_binary(path_);
    pending_.assign(bytes.begin(), bytes.end());
  } else {
    source_.emplace(sources.open_binary(path_));
  }
}

void ModelStream::fill(UninitializedVector<char>& buffer, std::size_t size) {
  if (source_) buffer.reserve(size);
  while (source_ && buffer.size() < size) {
    const std::size_t had = buffer.size();
    const std::size_t wanted = std::min(size - had, kPieceBytes);
    buffer.resize(had + wanted);
    buffer.resize(had + source_->read({&buffer[had], wanted}).size());
    if (buffer.size() == had + wanted) continue;
    source_->finish();
    source_.reset();
  }
}

std::string_view ModelStream::peek(std::size_t size) {
  fill(pending_, size);
  return {pending_.data(), pending_.size()};
}

void ModelStream::skip(std::size_t size) {
  line_ += extent_of({pending_.data(), size}).line;
  pending_.erase(pending_.begin(), pending_.begin() + static_cast<std::ptrdiff_t>(size));
}

void ModelStream::record_failure(std::size_t piece) {
  is_done_ = true;
  if (piece >= failed_piece_) return;
  failed_piece_ = piece;
  failure_ = std::current_exception();
}

bool ModelStream::take_piece(const Cutter& cut, Piece& piece) {
  const std::lock_guard lock(reading_);
  if (is_done_) return false;
  UninitializedVector<char>& buffer = piece.buffer_;
  try {
    buffer.assign(pending_.begin(), pending_.end());
    for (piece.cut_ = {}; piece.cut_.size == 0 && !is_done_;) {
      fill(buffer, std::max(piece_size_, 2 * buffer.size()));
      piece.cut_ = cut({buffer.data(), buffer.size()});
      is_done_ = !source_;
    }
    if (is_done_) piece.cut_.size = buffer.size();
    pending_.assign(buffer.data() + piece.cut_.size, buffer.data() + buffer.size());
  } catch (...) {
    record_failure(pieces_);
    return false;
  }
  piece.number_ = pieces_++;
  piece.is_last_ = is_done_;
  piece.had_turn_ = false;
  return true;
}

void ModelStream::parse_piece(Parser& parse, Piece& piece) {
  const auto pass_turn = [&] {
    if (!piece.had_turn_) piece.in_turn([] {});
  };
  try {
    try {
      parse(piece);
    } catch (const LineError& error) {
      if (!is_text_) throw;
      pass_turn();
      refuse_at_line(piece.line_at(error.place), error.what());
    }
  } catch (...) {
    const std::lock_guard lock(reading_);
    record_failure(piece.number_);
  }
  pass_turn();
}

void ModelStream::parse_pieces(int threads, bool is_text, const Cutter& cut, const Parser& parse) {
  is_text_ = is_text;
  const bool is_packed = path_ != without_gzip_suffix(path_);
  // A packed file may understate its size.
  constexpr std::size_t kLeastForPacked = 4;
  std::size_t useful = source_ ? source_->size_hint() / piece_size_ + 1 : 1;
  if (is_packed && peek(kPieceBytes).size() >= kPieceBytes)
    useful = std::max(useful, kLeastForPacked);
  parallel_for(threads, useful, 1, [&](std::size_t) {
    Parser own_parse = parse;
    for (Piece piece(*this); take_piece(cut, piece);) parse_piece(own_parse, piece);
  });
  if (!failure_) return;
  // Damaged gzip data may unpack to nonsense before its checksum shows the true cause.
  if (is_packed && source_) source_->finish();
  std::rethrow_exception(failure_);
}

}  // namespace mpitrace
