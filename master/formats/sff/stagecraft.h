#pragma once

#include <optional>
#include <vector>

#include "master/formats/reading.h"
#include "master/formats/sff/arguments.h"
#include "master/formats/view.h"

namespace mpitrace {

// Reads what an SFF file says of the picture, its cameras and its lights.
class SffStagecraft {
 public:
  explicit SffStagecraft(Reading& reading) : reading_(reading) {}

  void window(SffArguments& arguments);
  void ambient(SffArguments& arguments);
  void antialias(SffArguments& arguments);
  void fast(SffArguments& arguments);
  void light_count(SffArguments& arguments) { lights_ = read_count(arguments); }
  void surface_count(SffArguments& arguments) { surfaces_ = read_count(arguments); }
  void camera_count(SffArguments& arguments) { declared_cameras_ = read_count(arguments); }
  void camera(SffArguments& arguments);
  void point_light(SffArguments& arguments);
  void directional_light(SffArguments& arguments);
  void spot_light(SffArguments& arguments);

  // Settles the settings and makes the cameras. What the scene lacks is reported at `start`.
  void finish(Place start, int surfaces);

 private:
  struct TypedCamera {
    View view;
    double angle;
    double aspect;
    double near;
    double far;
    Place place;
  };

  struct Count {
    int value;
    Place place;
  };

  static Count read_count(SffArguments& arguments);
  void check_count(const std::optional<Count>& declared, std::size_t found, std::string_view what);

  Reading& reading_;
  std::vector<TypedCamera> cameras_;
  bool camera_typed_ = false;
  std::optional<Count> lights_;
  std::optional<Count> surfaces_;
  std::optional<Count> declared_cameras_;
};

}  // namespace mpitrace
