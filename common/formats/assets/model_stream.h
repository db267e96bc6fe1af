#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>

#include "common/base/uninitialized_vector.h"
#include "common/formats/assets/line_error.h"
#include "common/formats/sources.h"

namespace mpitrace {

// A model file or a frame of particles, which threads parse in pieces. The pieces depend on the
// file alone. Failures throw InputError with the bare cause.
class ModelStream {
 public:
  static constexpr std::size_t kPieceBytes = std::size_t{512} << 10U;

  // The start of some bytes that can be parsed by itself. Its size is 0 if there is none.
  struct Cut {
    std::size_t size = 0;
    // This is passed on to the piece.
    std::size_t records = 0;
  };

  class Piece {
   public:
    std::string_view bytes() const { return {buffer_.data(), cut_.size}; }
    std::span<char> writable_bytes() { return {buffer_.data(), cut_.size}; }
    std::size_t records() const { return cut_.records; }
    bool is_last() const { return is_last_; }

    // Runs `step` after those of all earlier pieces, and before those of later ones. A piece may
    // do so once.
    void in_turn(const std::function<void()>& step);
    // Returns the file's line number for a place in the piece, once its turn has come.
    std::size_t line_at(const char* place) const;

   private:
    friend class ModelStream;
    explicit Piece(ModelStream& stream) : stream_(stream) {}

    ModelStream& stream_;
    UninitializedVector<char> buffer_;
    Cut cut_;
    std::size_t number_ = 0;
    std::size_t last_line_ = 0;
    bool is_last_ = false;
    bool had_turn_ = false;
  };

  using Cutter = std::function<Cut(std::string_view)>;
  using Parser = std::function<void(Piece&)>;

  ModelStream(std::filesystem::path path, Sources& sources);
  ModelStream(const std::filesystem::path& path, const FileRange& range)
      : source_(std::in_place, path, range), line_(range.line) {}

  // Returns at least `size` of the next bytes, or else all. They are valid until the next call.
  std::string_view peek(std::size_t size);
  // Skips some bytes that peek() has returned.
  void skip(std::size_t size);

  void set_piece_size(std::size_t bytes) { piece_size_ = bytes; }

  // Parses the rest of the file. `cut` is called in order, and the last piece has all that is left,
  // whatever it says. Each thread has its own copy of `parse`. The earliest piece's exception is
  // rethrown, and a LineError gets its line number if `is_text`.
  void parse_pieces(int threads, bool is_text, const Cutter& cut, const Parser& parse);

 private:
  // Reads until `buffer` has `size` bytes or the file ends.
  void fill(UninitializedVector<char>& buffer, std::size_t size);
  bool take_piece(const Cutter& cut, Piece& piece);
  void parse_piece(Parser& parse, Piece& piece);
  void record_failure(std::size_t piece);

  std::filesystem::path path_;
  // This is empty once the file has ended.
  std::optional<SourceStream> source_;
  // These bytes are read, but are in no piece yet.
  UninitializedVector<char> pending_;
  std::size_t piece_size_ = kPieceBytes;
  bool is_text_ = true;

  // This guards the members above and the four below.
  std::mutex reading_;
  std::size_t pieces_ = 0;
  bool is_done_ = false;
  std::exception_ptr failure_;
  std::size_t failed_piece_ = SIZE_MAX;

  std::mutex turns_;
  std::condition_variable turn_passed_;
  std::size_t turn_ = 0;
  // The piece whose turn it is starts on this line.
  std::size_t line_ = 1;
};

}  // namespace mpitrace
