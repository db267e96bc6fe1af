#include "common/formats/particles/legend.h"

#include <fmt/format.h>

#include <boost/property_tree/detail/xml_parser_utils.hpp>

#include "common/formats/particles/colour_maps.h"
#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

class LegendDrawing {
 public:
  void add(const Legend& legend) {
    add_text(kMargin, y_ += kLine, legend.title);
    y_ += kLine / 2;
    if (!legend.colour_map.empty()) add_bar(legend);
    for (const auto& [name, colour] : legend.keys) {
      body_ += fmt::format("<circle cx='{}' cy='{}' r='8' fill='#{:06x}' stroke='#444444'/>\n",
                           kMargin + kBarWidth / 2, y_ + kLine / 2, colour);
      add_text(kLabelX, (y_ += kLine) - kLine / 4, name);
    }
  }

  std::string svg() const {
    return fmt::format(
        "<?xml version='1.0' encoding='UTF-8'?>\n<svg xmlns='http://www.w3.org/2000/svg' "
        "width='{0}' "
        "height='{1}' viewBox='0 0 {0} {1}' font-family='sans-serif' font-size='14'>\n"
        "<rect width='{0}' height='{1}' fill='white'/>\n{2}</svg>\n",
        width_, y_ + kMargin, body_);
  }

 private:
  static constexpr int kMargin = 12;
  static constexpr int kLine = 22;
  static constexpr int kBarWidth = 24;
  static constexpr int kBarHeight = 256;
  static constexpr int kLabelX = kMargin + kBarWidth + 8;

  void add_text(int x, int y, std::string_view text) {
    constexpr int kWideLetter = 10;
    body_ += fmt::format("<text x='{}' y='{}'>{}</text>\n", x, y,
                         boost::property_tree::xml_parser::encode_char_entities(printable(text)));
    width_ = std::max<std::size_t>(width_, x + kWideLetter * text.size() + kMargin);
  }

  void add_bar(const Legend& legend) {
    constexpr int kSteps = 4;
    body_ += fmt::format("<linearGradient id='map{}' x1='0' y1='1' x2='0' y2='0'>\n", y_);
    for (std::size_t i = 0; i < legend.colour_map.size(); i += kLevelsBetweenStops) {
      body_ += fmt::format("<stop offset='{:.4f}' stop-color='#{:06x}'/>\n",
                           i / (legend.colour_map.size() - 1.0), legend.colour_map[i]);
    }
    body_ += fmt::format(
        "</linearGradient>\n<rect x='{0}' y='{1}' width='{2}' height='{3}' fill='url(#map{1})' "
        "stroke='#444444'/>\n",
        kMargin, y_, kBarWidth, kBarHeight);
    for (int step = 0; step <= kSteps; ++step) {
      const double value = std::lerp(legend.range.high, legend.range.low, 1.0 * step / kSteps);
      add_text(kLabelX, y_ + kBarHeight * step / kSteps + kLine / 4, fmt::format("{:.6g}", value));
    }
    y_ += kBarHeight + kLine / 2;
  }

  std::string body_;
  std::size_t width_ = 0;
  int y_ = 0;
};

}  // namespace

std::string legend_svg(std::span<const Legend> legends) {
  LegendDrawing drawing;
  for (const Legend& legend : legends) drawing.add(legend);
  return drawing.svg();
}

}  // namespace mpitrace
