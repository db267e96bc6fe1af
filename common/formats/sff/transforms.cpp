#include "common/formats/sff/transforms.h"

#include <array>

namespace mpitrace {
namespace {

Affine read_matrix(SffArguments& arguments) {
  std::array<std::array<double, 4>, 4> rows{};
  SourceSpan last_row;
  for (auto& row : rows) {
    arguments.expect_group(row.size(), "a row of the matrix");
    last_row = arguments.peek();
    for (double& entry : row) entry = arguments.number("an entry of the 4x4 matrix");
  }
  const auto [x, y, z, w] = rows[3];
  if (x != 0 || y != 0 || z != 0 || w == 0) {
    throw SyntaxError(last_row,
                      "the last row must be (0,0,0,1); translation goes in the last column");
  }
  const auto column = [&](std::size_t i) {
    return Vec3{rows[0][i], rows[1][i], rows[2][i]} / rows[3][3];
  };
  return {column(0), column(1), column(2), column(3)};
}

// The tolerance is loose, because people write an inverse to three or four digits.
bool are_inverses(const Affine& a, const Affine& b) {
  constexpr double kTolerance = 5e-3;
  const Affine product = a * b;
  const Affine identity;
  return std::max({max_abs(product.x - identity.x), max_abs(product.y - identity.y),
                   max_abs(product.z - identity.z)}) <= kTolerance &&
         max_abs(product.origin) <= kTolerance * max_abs(a.origin);
}

}  // namespace

void SffTransforms::translate(SffArguments& arguments) {
  current_.origin = current_.point(arguments.vector("the translation"));
}

void SffTransforms::scale(SffArguments& arguments) {
  const Vec3 by = arguments.vector("the scale");
  current_ = current_ * Affine{{by.x, 0, 0}, {0, by.y, 0}, {0, 0, by.z}, {}};
}

void SffTransforms::rotate(SffArguments& arguments) {
  const double angle = arguments.number("the angle");
  current_ = current_ * rotation(arguments.direction("the axis"), angle);
}

void SffTransforms::transform(SffArguments& arguments) {
  matrix_just_read_ = read_matrix(arguments);
  current_ = current_ * *matrix_just_read_;
}

void SffTransforms::inverse_transform(SffArguments& arguments) {
  const Affine matrix = read_matrix(arguments);
  // Directly after `transform`, this may only state that matrix's inverse, and must not undo it.
  if (matrix_before_ && are_inverses(*matrix_before_, matrix)) return;
  if (matrix.determinant() == 0)
    throw SyntaxError(arguments.keyword(), "this matrix has no inverse");
  current_ = current_ * inverse(matrix);
}

}  // namespace mpitrace
