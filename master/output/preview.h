#pragma once

#include <filesystem>
#include <vector>

#include "common/image/strip_codec.h"
#include "common/image/strip_layout.h"

namespace mpitrace {

// A small picture of one frame's finished strips. It is made by decoding them, so it needs nothing
// of the workers, and any checkpoint can give one.
class Preview {
 public:
  static constexpr int kMaxSide = 512;

  Preview(StripLayout layout, const Encoding& encoding);

  // Returns whether add() would use the strip, which counts from the top of its frame. It uses each
  // once, and of a large picture's only one for each row of the preview.
  bool wants(int strip) const;
  // Throws InputError if the strip cannot be decoded.
  void add(const Strip& strip);
  void clear();

  // Replaces the file atomically with a PNG image, in which unfinished rows are transparent.
  void write(const std::filesystem::path& path) const;

 private:
  void add_rows(const Raster& raster, int first_row);

  StripLayout layout_;
  Gamma gamma_;
  StripCodec codec_;
  // A pixel of the preview is the mean of a square this many pixels wide.
  int reduction_;
  // Each pixel has the sums of r, g and b, and then the number of pixels that they cover.
  PixelRows sums_;
  std::vector<bool> added_;
};

}  // namespace mpitrace
