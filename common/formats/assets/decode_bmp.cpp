#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "common/formats/assets/image_bytes.h"
#include "common/formats/assets/image_decoders.h"

namespace mpitrace {
namespace {

struct BmpHeader {
  enum Compression : unsigned { kNone, kRle8, kRle4, kMasks, kMasksWithAlpha = 6 };

  std::size_t pixels_offset = 0;
  std::int64_t width = 0;
  // This is negative if the rows run from the top down.
  std::int64_t height = 0;
  unsigned bits = 0;
  unsigned compression = kNone;
  ChannelMasks masks{};
  // Entries that the file lacks are black.
  std::array<Texel, 256> palette{};

  bool has_runs() const { return compression == kRle8 || compression == kRle4; }
};

void check_bmp_kind(const BmpHeader& header) {
  const unsigned bits = header.bits;
  const bool has_masks =
      header.compression == BmpHeader::kMasks || header.compression == BmpHeader::kMasksWithAlpha;
  if (header.compression == BmpHeader::kNone
          ? std::ranges::count(std::array{1U, 2U, 4U, 8U, 16U, 24U, 32U}, bits) > 0
          : (has_masks && (bits == 16 || bits == 32)) ||
                (header.has_runs() && bits == (header.compression == BmpHeader::kRle8 ? 8 : 4)))
    return;
  throw InputError(fmt::format("it is a BMP file of an unknown kind: {} bits, compression {}", bits,
                               header.compression));
}

BmpHeader read_bmp_header(std::string_view bytes) {
  // These are the sizes of the file's header, and of three versions of the image's.
  constexpr std::size_t kFileHeader = 14;
  constexpr std::size_t kOs2 = 12;
  constexpr std::size_t kWindows = 40;
  constexpr std::size_t kWithAlpha = 56;
  ImageBytes input{bytes};
  input.skip(kFileHeader - 4);
  BmpHeader header{.pixels_offset = input.little_endian(4)};
  const std::size_t size = input.little_endian(4);
  for (std::int64_t* side : {&header.width, &header.height})
    *side = static_cast<std::int32_t>(input.little_endian(size == kOs2 ? 2 : 4));
  input.skip(2);
  header.bits = input.little_endian(2);
  if (size >= kWindows) {
    header.compression = input.little_endian(4);
    input.skip(20);
  }
  check_bmp_kind(header);
  header.masks = header.bits == 16 ? kFiveBitMasks : kBgraMasks;
  if (header.bits == 24) header.masks[3] = 0;
  if (header.compression >= BmpHeader::kMasks) {
    const bool has_alpha = size >= kWithAlpha || header.compression == BmpHeader::kMasksWithAlpha;
    for (std::size_t i = 0; i < header.masks.size(); ++i)
      header.masks[i] = i < 3 || has_alpha ? input.little_endian(4) : 0;
  }

  ImageBytes table{bytes.substr(0, header.pixels_offset)};
  table.skip(kFileHeader + size);
  const unsigned entry_bytes = size == kOs2 ? 3 : 4;
  for (Texel& entry : header.palette) {
    entry = unpack_texel(table.rest.size() >= entry_bytes ? table.little_endian(entry_bytes) : 0,
                         {kBgraMasks[0], kBgraMasks[1], kBgraMasks[2], 0});
  }
  return header;
}

// Returns index `at` of those that are packed into a byte, highest first. They repeat.
unsigned index_in_byte(unsigned byte, std::size_t at, unsigned bits) {
  return byte >> (8 - bits - at * bits % 8) & ((1U << bits) - 1);
}

void read_bmp_rows(ImageBytes input, const BmpHeader& header, const auto& store) {
  const std::size_t row_bytes = (header.width * header.bits + 31) / 32 * 4;
  for (std::int64_t y = 0; y < std::abs(header.height); ++y) {
    ImageBytes row = input;
    row.skip(y * row_bytes);
    unsigned byte = 0;
    for (std::int64_t x = 0; x < header.width; ++x) {
      if (header.bits > 8) {
        store(x, y, unpack_texel(row.little_endian(header.bits / 8), header.masks));
        continue;
      }
      if (x * header.bits % 8 == 0) byte = row.byte();
      store(x, y, header.palette[index_in_byte(byte, x, header.bits)]);
    }
  }
}

// Each pair of bytes is a count and what to repeat, or else a 0 and an escape.
void read_bmp_runs(ImageBytes input, const BmpHeader& header, const auto& store) {
  enum Escape : unsigned { kEndOfRow, kEndOfImage, kMove };
  std::int64_t x = 0;
  for (std::int64_t y = 0; y < std::abs(header.height);) {
    const unsigned repeats = input.byte();
    const unsigned value = input.byte();
    if (repeats == 0 && value <= kMove) {
      if (value == kEndOfImage) return;
      x = value == kMove ? x + input.byte() : 0;
      y += value == kMove ? input.byte() : 1;
      continue;
    }
    // Any other escape is the number of pixels that follow, padded to whole pairs.
    const unsigned count = repeats > 0 ? repeats : value;
    const std::string_view listed = input.rest;
    if (repeats == 0) input.skip(std::size_t{count * header.bits + 15} / 16 * 2);
    for (std::size_t i = 0; i < count && x < header.width; ++i) {
      const unsigned byte =
          repeats > 0 ? value : static_cast<unsigned char>(listed[i * header.bits / 8]);
      store(x++, y, header.palette[index_in_byte(byte, i, header.bits)]);
    }
  }
}

}  // namespace

DecodedImage decode_bmp(std::string_view bytes, std::size_t max_texels) {
  const BmpHeader header = read_bmp_header(bytes);
  DecodedImage image = image_of_size(header.width, std::abs(header.height), max_texels);
  ImageBytes input{bytes};
  input.skip(header.pixels_offset);
  // Runs may skip pixels, but no real file skips nearly all.
  input.require(image.width * image.height / (header.has_runs() ? 4096 : 8));
  image.texels.assign(image.width * image.height, header.palette[0]);
  const auto store = [&](std::size_t x, std::size_t y, const Texel& texel) {
    image.at(x, header.height < 0 ? y : image.height - 1 - y) = texel;
  };
  header.has_runs() ? read_bmp_runs(input, header, store) : read_bmp_rows(input, header, store);
  ignore_unused_alpha(image);
  return image;
}

}  // namespace mpitrace
