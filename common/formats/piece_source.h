#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <vector>

#include "common/base/hash.h"
#include "common/base/uninitialized_vector.h"
#include "common/formats/text/gzip_file.h"
#include "common/formats/text/text_check.h"
#include "common/formats/text/text_position.h"

namespace mpitrace {

// Returns the offset at which a format's text may be cut, as near to its end as is convenient, or 0
// if there is none. The text starts at an earlier cut, and its file goes on after it.
using CutRule = std::size_t (*)(std::string_view text);

// The text between two cuts. The buffer also holds the text on either side that Places needs.
struct TextPiece {
  UninitializedVector<char> buffer;
  std::string_view text;
  TextPosition extent;
  bool is_last = false;
  // If this is set, the piece could not be read. An InputError has the bare cause.
  std::exception_ptr failure;
};

// Reads, checks and hashes a text file, and cuts it into pieces. The cuts depend on nothing but the
// text and the size of a piece.
class PieceSource {
 public:
  // The scene's other files have `earlier_bytes` of text. Throws InputError with the bare cause.
  PieceSource(const std::filesystem::path& path, std::uintmax_t earlier_bytes,
              std::size_t piece_bytes, CutRule cut);

  // Returns an upper bound on the number of pieces, which may be huge.
  std::uintmax_t most_pieces() const;
  bool is_gzip_file() const { return !file_.can_seek() && file_.size_hint() > 0; }

  // Makes `piece` the one with this number, from 0. Several threads may call this at once, but each
  // number must come once, since the later ones wait for it. Any piece after the last is empty.
  void fill(std::size_t number, TextPiece& piece) noexcept;

  // These cover the pieces that have been filled.
  std::uint64_t hash() const { return hash_.value(); }
  std::uintmax_t bytes() const { return bytes_; }

 private:
  // Lets threads do one step in the order of their pieces.
  class Turns {
   public:
    void take(std::size_t number, const auto& step);

   private:
    std::mutex mutex_;
    std::condition_variable has_advanced_;
    std::size_t next_ = 0;
  };

  std::size_t size_of(std::size_t number) const;
  std::string_view read(std::size_t number, TextPiece& piece);
  // Puts the text that the last cut has left over before the fresh bytes, and makes the next cut.
  void make_cut(std::size_t number, std::string_view fresh, TextPiece& piece);

  GzipFile file_;
  std::size_t piece_bytes_;
  CutRule cut_rule_;
  Turns reading_;
  Turns cutting_;

  // The members below belong to the thread whose turn it is to cut.
  LengthCheck length_check_;
  RunningHash hash_;
  std::uintmax_t bytes_ = 0;
  // This holds the text after the last cut, and first `context_bytes_` from before it.
  UninitializedVector<char> left_over_;
  std::size_t context_bytes_ = 0;
  // A search for a cut has failed in this much text. Waiting for twice as much keeps time linear.
  std::size_t uncut_bytes_ = 0;
  bool is_exhausted_ = false;
};

}  // namespace mpitrace
