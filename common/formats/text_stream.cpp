#include "common/formats/text_stream.h"

#include "common/base/error.h"
#include "common/base/parallel_for.h"

namespace mpitrace {

TextStream::TextStream(const std::filesystem::path& path, CutRule cut, ReadContext& context)
    : context_(context) {
  Sources& sources = context.sources;
  SourceFile& file = sources.add_file(path);
  file_ = &file;
  try {
    source_.emplace(path, sources.text_bytes(), context.options.piece_bytes, cut);
  } catch (const InputError& error) {
    refuse_file(path, error.what());
  }
  while (front().text.empty() && !front().is_last) recycle(take_front());
  file.start = sources.places.keep(front().text.substr(0, 0));
}

TextStream::~TextStream() {
  while (!ahead_.empty()) recycle(take_front());
  if (source_) context_.sources.count_text(*file_, source_->bytes());
}

std::size_t TextStream::add_piece() {
  Piece& piece = *ahead_.emplace_back(std::make_unique<Piece>());
  if (!spare_buffers_.empty()) {
    piece.buffer = std::move(spare_buffers_.back());
    spare_buffers_.pop_back();
  }
  return pieces_++;
}

TextStream::Piece& TextStream::front() try {
  if (ahead_.empty()) {
    const std::size_t number = add_piece();
    source_.value().fill(number, *ahead_.front());
  }
  Piece& piece = *ahead_.front();
  if (piece.failure) std::rethrow_exception(piece.failure);
  enter(piece);
  return piece;
} catch (const InputError& error) {
  refuse_file(file_->path, error.what());
}

void TextStream::enter(Piece& piece) {
  if (std::exchange(piece.is_entered, true)) return;
  context_.sources.places.add(piece.text, file_->number, position_, Places::Lifetime::kPassing);
  position_ = position_.after(piece.extent);
}

std::unique_ptr<TextStream::Piece> TextStream::take_front() {
  std::unique_ptr<Piece> piece = std::move(ahead_.front());
  ahead_.pop_front();
  return piece;
}

void TextStream::recycle(std::unique_ptr<Piece> piece) {
  if (piece->is_entered) context_.sources.places.remove(piece->text);
  // A destructor calls this, so it must not allocate.
  if (spare_buffers_.size() < spare_buffers_.capacity())
    spare_buffers_.push_back(std::move(piece->buffer));
}

TextStream::Text TextStream::next() {
  if (has_ended_) return nullptr;
  has_ended_ = front().is_last;
  if (!has_ended_) spare_buffers_.reserve(context_.options.threads + 2);
  struct Held {
    TextStream* stream;
    std::unique_ptr<Piece> piece;
    std::string_view text;

    Held(TextStream* owner, std::unique_ptr<Piece> held)
        : stream(owner), piece(std::move(held)), text(piece->text.substr(piece->used_bytes)) {}
    ~Held() { stream->recycle(std::move(piece)); }
  };
  const auto held = std::make_shared<Held>(this, take_front());
  return {held, &held->text};
}

bool TextStream::merge_front(std::size_t& merged) {
  for (; !ahead_.empty() && ahead_.front()->merge; ++merged) {
    Piece& piece = *ahead_.front();
    if (!*piece.merge) return false;
    enter(piece);
    piece.used_bytes = (*piece.merge)();
    if (piece.used_bytes < piece.text.size()) return false;
    recycle(take_front());
  }
  return true;
}

std::size_t TextStream::parse_pieces(const Parse& parse, int threads, std::size_t most) {
  // This bounds the text in memory, and lets the other threads go on while one is slow.
  const std::size_t window = threads + threads / 2;
  std::mutex mutex;
  std::condition_variable has_merged;
  std::size_t taken = 0;
  std::size_t merged = 0;
  bool goes_on = true;
  const auto work = [&](const Parse& own_parse) {
    std::unique_lock lock(mutex);
    while (true) {
      has_merged.wait(lock, [&] { return !goes_on || taken < merged + window; });
      if (!goes_on || taken == most) return;
      const std::size_t index = taken++ - merged;
      const bool is_new = index == ahead_.size();
      const std::size_t number = is_new ? add_piece() : 0;
      Piece& piece = *ahead_[index];
      lock.unlock();
      if (is_new) source_.value().fill(number, piece);
      Merge merge;
      if (!piece.failure && !piece.is_last)
        merge = piece.text.empty() ? [] { return std::size_t{0}; } : own_parse(piece.text);
      lock.lock();
      piece.merge = std::move(merge);
      // The flag stays down if a merge throws.
      if (std::exchange(goes_on, false)) goes_on = merge_front(merged);
      has_merged.notify_all();
    }
  };
  parallel_for(threads, threads, 1, [&](std::size_t /*thread*/) {
    try {
      work(Parse(parse));
    } catch (...) {
      const std::scoped_lock lock(mutex);
      goes_on = false;
      has_merged.notify_all();
      throw;
    }
  });
  for (const std::unique_ptr<Piece>& piece : ahead_) piece->merge.reset();
  return merged;
}

void TextStream::parse_in_parallel(const Parse& parse) {
  if (has_ended_ || (!ahead_.empty() && ahead_.front()->used_bytes > 0)) return;
  if (!was_worth_threads_ && parse_pieces(parse, 1, 1) == 0) return;
  const auto threads = static_cast<int>(
      std::min<std::uintmax_t>(context_.options.threads, source_.value().most_pieces()));
  was_worth_threads_ = parse_pieces(parse, threads, SIZE_MAX) > 0;
}

void TextStream::finish() {
  // Only the end of a gzip file tells whether damage to it has caused the errors.
  if (context_.diagnostics.is_full() && !source_.value().is_gzip_file()) return;
  while (next()) continue;
  context_.sources.add_contents(*file_, source_.value().hash());
}

}  // namespace mpitrace
