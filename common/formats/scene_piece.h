#pragma once

#include <span>

#include "common/formats/read_context.h"

namespace mpitrace {

// The shapes and warnings of one piece of a file, which a thread reads apart from the scene. The
// piece numbers its materials by itself.
class ScenePiece {
 public:
  // The piece borrows the arrays of `scratch` until finish(), so that they need not grow again.
  ScenePiece(const ReadOptions& options, std::string_view text, ShapeBlock& scratch);

  // Returns false if the piece cannot be merged, and so must be read with the scene itself.
  bool finish(ShapeBlock& scratch);
  // Returns whether the scene has room for the shapes.
  bool fits_in(const ReadContext& whole) const;
  // `materials` has the scene's number for each of the piece's.
  void merge_into(ReadContext& whole, std::span<const std::uint32_t> materials);

  ReadContext context;

 private:
  std::string_view text_;
};

}  // namespace mpitrace
