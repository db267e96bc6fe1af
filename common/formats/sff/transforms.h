#pragma once

#include <optional>
#include <utility>

#include "common/formats/sff/arguments.h"
#include "common/math/affine.h"

namespace mpitrace {

// SFF's current transform. Each keyword but `identity` multiplies it on the right.
class SffTransforms {
 public:
  const Affine& current() const { return current_; }

  // Must be called before each statement, of any kind.
  void start_statement() { matrix_before_ = std::exchange(matrix_just_read_, std::nullopt); }

  void identity(SffArguments& /*arguments*/) { current_ = {}; }
  void translate(SffArguments& arguments);
  void scale(SffArguments& arguments);
  void rotate(SffArguments& arguments);
  void transform(SffArguments& arguments);
  void inverse_transform(SffArguments& arguments);

  template <int kAxis>
  void rotate_about(SffArguments& arguments) {
    current_ = current_ * rotation(Affine().row(kAxis), arguments.number("the angle"));
  }

 private:
  Affine current_;
  std::optional<Affine> matrix_just_read_;
  // This is the previous statement's matrix, if that statement was a `transform`.
  std::optional<Affine> matrix_before_;
};

}  // namespace mpitrace
