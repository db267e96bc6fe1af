#pragma once

#include <array>
#include <optional>

#include "common/formats/camera_basis.h"
#include "common/formats/read_context.h"
#include "common/formats/tachyon/words.h"

namespace mpitrace {

// The camera of a .dat file.
class TachyonCamera {
 public:
  // Reads up to End_Camera, and stores the camera's sample count and ray depth in the settings.
  TachyonCamera(TachyonWords& words, SourceSpan place, ReadContext& context);

  Camera camera(Resolution size) const;

 private:
  enum class Projection : std::uint8_t { kPerspective, kWithLens, kOrthographic };

  void read_projection(TachyonWords& words, ReadContext& context);
  bool read_optics(TachyonWords& words);

  Projection projection_ = Projection::kPerspective;
  CameraBasis basis_;
  double zoom_ = 1;
  double aspect_ratio_ = 1;
  // The sides are left, right, bottom and top, at distance 1.
  std::optional<std::array<double, 4>> frustum_;
  // Without a focal distance, the focus is at distance 1.
  std::optional<double> focal_distance_;
  double aperture_ = 0;
};

}  // namespace mpitrace
