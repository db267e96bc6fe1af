#pragma once

#include <cstdint>

#include "common/math/rgb.h"
#include "common/scene/rules.h"

namespace mpitrace {

// How a surface of colour K answers light. With the sums over the lights that reach it,
//
//   K * (emit + ambient * scene's ambient + diffuse * sum(light * N.L)) + glow
//     + specular * sum(light * (R.V)^shininess) + reflect * mirror ray + transmit * refracted ray
struct Material {
  float ambient = 1;
  float diffuse = 1;
  float emit = 0;
  Rgb glow{};
  Rgb specular{};
  float shininess = 32;
  float reflect = 0;
  float transmit = 0;
  float ior = 1;
  // Whether shadows fall on it. Every shape casts them.
  Toggle shadows = Toggle::kOn;

  bool operator==(const Material&) const = default;
};

// Colour is kept apart from the material so that a million colours need only one material.
struct Paint {
  Rgb colour;
  std::uint32_t material = 0;
};

}  // namespace mpitrace
