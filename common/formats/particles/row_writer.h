#pragma once

#include "common/formats/limits.h"
#include "common/formats/particles/frame.h"

namespace mpitrace {

// Turns the words of a frame's records into rows. Each thread has its own. Failures throw
// InputError, or LineError where they have a place.
class RowWriter {
 public:
  // What is needed of a word.
  enum Use : std::uint8_t { kUnused = 0, kNumber = 1, kText = 2 };

  // The frame must have the columns.
  RowWriter(const Frame& frame, const Columns& columns);

  const std::vector<std::uint8_t>& uses() const { return uses_; }
  // A line needs this many words.
  std::size_t words_used() const { return words_used_; }

  // Appends a row from `numbers` and `texts`, for the record that starts at `place`.
  void write(const char* place) {
    if (rows_.size() < size_ + width_) rows_.resize(2 * (size_ + width_));
    Value* row = &rows_[size_];
    Vec3 position{numbers[position_words_[0]], numbers[position_words_[1]],
                  numbers[position_words_[2]]};
    if (is_transformed_) position = frame_.to_position.point(position);
    ++records_;
    if (!(std::abs(position.x) + std::abs(position.y) + std::abs(position.z) <= kMaxMagnitude))
      return refuse_position(place);
    position = position - frame_.origin;
    *row++ = value_of(position.x);
    *row++ = value_of(position.y);
    *row++ = value_of(position.z);
    for (Output& output : outputs_)
      *row++ = output.kind == ColumnKind::kReal ? value_of(numbers[output.word])
                                                : convert(output, place);
    size_ += width_;
  }

  // These return what has been written since the last call. The columns get the rows' ranges, and
  // those of their labels that this writer has not given before.
  RowValues take_rows(Columns& columns);
  std::uint64_t take_record_count() { return std::exchange(records_, 0); }

  // The caller fills in the words that uses() asks for. The last element stays 0, or empty.
  std::vector<double> numbers;
  std::vector<std::string_view> texts;

 private:
  struct KnownLabel {
    std::string key;
    Value label = 0;
    bool is_valid = false;
  };
  struct Output {
    std::string name;
    ColumnKind kind;
    Field::Reading reading;
    int word;
    std::map<Value, std::string> new_labels{};
    // This is a direct-mapped cache, whose keys are the words that the labels came from.
    std::vector<KnownLabel> known{};
  };

  void refuse_position(const char* place) const;
  Value convert(Output& output, const char* place);
  std::string_view key_of(const Output& output);
  std::string label_text(const Output& output, std::string_view key) const;
  int index_of(int word) const { return word == kNoWord ? static_cast<int>(frame_.words) : word; }

  const Frame& frame_;
  const bool is_binary_;
  const bool is_transformed_;
  std::array<int, 3> position_words_{};
  std::vector<Output> outputs_;
  std::vector<std::uint8_t> uses_;
  std::size_t words_used_ = 0;
  std::string key_;
  const std::size_t width_;
  RowValues rows_;
  std::size_t size_ = 0;
  std::uint64_t records_ = 0;
};

}  // namespace mpitrace
