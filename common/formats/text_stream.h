#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>

#include "common/formats/piece_source.h"
#include "common/formats/read_context.h"

namespace mpitrace {

// One of a scene's text files, which is read piece by piece and is never in memory whole. A file
// that cannot be read throws InputError, at whichever call reaches the fault.
class TextStream {
 public:
  // The text's spans are valid places for as long as the pointer lives, which must be less long
  // than the stream.
  using Text = std::shared_ptr<const std::string_view>;
  // A Merge adds the result of parsing a piece to the scene, and returns how many of the piece's
  // bytes that has used up.
  using Merge = std::function<std::size_t()>;
  // Returns an empty function if the piece must be left to next().
  using Parse = std::function<Merge(std::string_view text)>;

  TextStream(const std::filesystem::path& path, CutRule cut, ReadContext& context);
  ~TextStream();

  const SourceFile& file() const { return *file_; }

  // Returns the next piece's text, or null at the end. There is at least one piece.
  Text next();

  // Parses the next pieces on all threads, and merges them in order, until one is not used up.
  // next() then returns the rest of that one. Each thread calls its own copy of `parse`, while
  // other pieces are being merged. Which pieces are merged does not depend on the threads.
  void parse_in_parallel(const Parse& parse);

  // Reads whatever is left, and records the file's hash, unless errors have stopped the reader.
  void finish();

 private:
  struct Piece : TextPiece {
    bool is_entered = false;
    std::size_t used_bytes = 0;
    // This is set once the piece has been parsed.
    std::optional<Merge> merge;
  };

  // Adds a piece to `ahead_`, and returns the number with which to fill it.
  std::size_t add_piece();
  Piece& front();
  // Tells Places of the piece, which must be the next in the file.
  void enter(Piece& piece);
  std::unique_ptr<Piece> take_front();
  void recycle(std::unique_ptr<Piece> piece);
  // Merges the parsed pieces at the front. Returns false if one was not used up.
  bool merge_front(std::size_t& merged);
  // Returns how many pieces it has used up, which is at most `most`.
  std::size_t parse_pieces(const Parse& parse, int threads, std::size_t most);

  ReadContext& context_;
  std::optional<PieceSource> source_;
  const SourceFile* file_ = nullptr;
  // These pieces have been filled, but not yet used up or handed out.
  std::deque<std::unique_ptr<Piece>> ahead_;
  std::vector<UninitializedVector<char>> spare_buffers_;
  std::size_t pieces_ = 0;
  TextPosition position_;
  bool has_ended_ = false;
  // This is false if the last call of parse_in_parallel() used up no piece.
  bool was_worth_threads_ = true;
};

}  // namespace mpitrace
