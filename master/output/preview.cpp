#include "master/output/preview.h"

#include <algorithm>

#include "master/output/png_writer.h"

namespace mpitrace {
namespace {

constexpr int kCountChannel = kColourChannels;

}  // namespace

Preview::Preview(StripLayout layout, const Encoding& encoding)
    : layout_(layout),
      gamma_(encoding.gamma),
      codec_(encoding),
      reduction_((std::max(layout.width, layout.height) - 1) / kMaxSide + 1),
      added_(layout.per_frame()) {
  const Resolution size = Resolution{layout.width, layout.height}.coarsened(reduction_);
  sums_.reshape({0, size.width, {0, size.height}}, kCountChannel + 1);
}

bool Preview::wants(int strip) const {
  if (added_[strip]) return false;
  const Rows rows = layout_.rect_of(strip).rows;
  for (int row = rows.first / reduction_; row * reduction_ < rows.end(); ++row) {
    const int middle = std::min(row * reduction_ + reduction_ / 2, layout_.height - 1);
    if (layout_.strip_at(middle) == strip) return true;
  }
  return false;
}

void Preview::add(const Strip& strip) {
  const int first_row = layout_.in_frame({0, layout_.width, strip.rows}).rows.first;
  if (!wants(layout_.strip_at(first_row))) return;
  added_[layout_.strip_at(first_row)] = true;
  for (const Raster& raster : codec_.decode(strip, layout_.width))
    add_rows(raster, first_row + raster.rows.first - strip.rows.first);
}

// A picture with alpha is shown over black, since the preview's own alpha marks the finished rows.
void Preview::add_rows(const Raster& raster, int first_row) {
  const PixelLayout layout = raster.layout;
  const float per_level = 1 / static_cast<float>(layout.max_level());
  std::size_t next = 0;
  for (int y = first_row; y < first_row + raster.rows.count; ++y) {
    for (int left = 0; left < raster.width; left += reduction_) {
      const int count = std::min(reduction_, raster.width - left);
      std::array<float, kCountChannel + 1> sums{0, 0, 0, static_cast<float>(count)};
      for (int i = 0; i < count; ++i, next += layout.channels) {
        const auto value = [&](int channel) {
          return static_cast<float>(raster.sample(next + channel)) * per_level;
        };
        const float alpha = layout.has_alpha() ? value(kColourChannels) : 1;
        for (int channel = 0; channel < kColourChannels; ++channel)
          sums[channel] += value(channel) * alpha;
      }
      for (int channel = 0; channel <= kCountChannel; ++channel)
        sums_.at(left / reduction_, y / reduction_, channel) += sums[channel];
    }
  }
}

void Preview::clear() {
  std::ranges::fill(sums_.values, 0);
  added_.assign(added_.size(), false);
}

void Preview::write(const std::filesystem::path& path) const {
  PixelRows means = sums_;
  for (int y = 0; y < means.rows.count; ++y) {
    for (int x = 0; x < means.width; ++x) {
      const float count = std::max(means.at(x, y, kCountChannel), 1.0F);
      for (int channel = 0; channel <= kCountChannel; ++channel) means.at(x, y, channel) /= count;
    }
  }
  Encoding encoding{{ImageFormat::kPng}, {}};
  encoding.channels.set(Aov::kAlpha, true);
  const Strip encoded = StripCodec(encoding).encode(means);
  // The values have the picture's gamma already, so it is only named.
  encoding.gamma = gamma_;
  OutputFile file(path);
  const std::unique_ptr<ImageWriter> writer = make_png_writer(file, {{}, means.rect()}, encoding);
  for (const Chunk& chunk : encoded.chunks[0]) writer->append(chunk);
  writer->finish();
  file.sync(false);
  file.publish();
}

}  // namespace mpitrace
