#pragma once

#include <array>
#include <optional>

#include "master/formats/reading.h"
#include "master/formats/tachyon/words.h"
#include "master/formats/view.h"

namespace mpitrace {

// The camera of a .dat file.
class TachyonView {
 public:
  // Reads up to End_Camera, and puts its samples and its depth into the settings.
  TachyonView(TachyonWords& words, Place place, Reading& reading);

  Camera camera(Resolution size) const;

 private:
  enum class Projection : std::uint8_t { kPerspective, kWithLens, kOrthographic };

  void read_projection(TachyonWords& words, Reading& reading);
  bool read_optics(TachyonWords& words);

  Projection projection_ = Projection::kPerspective;
  View view_;
  double zoom_ = 1;
  double aspect_ratio_ = 1;
  // Left, right, bottom and top, at distance 1.
  std::optional<std::array<double, 4>> frustum_;
  // With it, the aperture is an f-number. Without, it is a share of the picture at distance 1,
  // which is in focus.
  std::optional<double> focal_distance_;
  double aperture_ = 0;
};

}  // namespace mpitrace
