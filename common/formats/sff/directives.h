#pragma once

#include <optional>
#include <vector>

#include "common/formats/camera_basis.h"
#include "common/formats/read_context.h"
#include "common/formats/sff/arguments.h"

namespace mpitrace {

// Reads an SFF file's statements about the picture, its cameras and its lights.
class SffDirectives {
 public:
  explicit SffDirectives(ReadContext& context) : context_(context) {}

  void resolution(SffArguments& arguments);
  void ambient(SffArguments& arguments);
  void antialias(SffArguments& arguments);
  void fast(SffArguments& arguments);
  void light_count(SffArguments& arguments) { declared_lights_ = read_count(arguments); }
  void surface_count(SffArguments& arguments) { declared_surfaces_ = read_count(arguments); }
  void camera_count(SffArguments& arguments) { declared_cameras_ = read_count(arguments); }
  void camera(SffArguments& arguments);
  void point_light(SffArguments& arguments);
  void directional_light(SffArguments& arguments);
  void spot_light(SffArguments& arguments);

  // Applies the settings, makes the cameras, and checks the counts that the file declares.
  // `surfaces` is the number of shapes read. A missing camera is reported at `start`.
  void finish(SourceSpan start, int surfaces);

 private:
  struct CameraDeclaration {
    CameraBasis basis;
    double angle;
    double aspect;
    double near;
    double far;
    SourceSpan place;
  };

  struct Count {
    int value;
    SourceSpan place;
  };

  static Count read_count(SffArguments& arguments);
  void check_count(const std::optional<Count>& declared, std::size_t found, std::string_view what);

  ReadContext& context_;
  std::vector<CameraDeclaration> cameras_;
  bool has_camera_statement_ = false;
  std::optional<Count> declared_lights_;
  std::optional<Count> declared_surfaces_;
  std::optional<Count> declared_cameras_;
};

}  // namespace mpitrace
