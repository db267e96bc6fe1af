add_library(mpitrace_master STATIC
  check/blind_cameras.cpp
  check/shut_in_lights.cpp
  cli/options.cpp
  formats/contest.cpp
  formats/diagnostics.cpp
  formats/fields.cpp
  formats/nff.cpp
  formats/read_scene.cpp
  formats/reading.cpp
  formats/rt/line.cpp
  formats/rt/materials.cpp
  formats/rt/reader.cpp
  formats/rt/shapes.cpp
  formats/rt/stagecraft.cpp
  formats/scene_builder.cpp
  formats/sff/arguments.cpp
  formats/sff/reader.cpp
  formats/sff/stagecraft.cpp
  formats/sff/surfaces.cpp
  formats/sff/transforms.cpp
  formats/sources.cpp
  formats/tokenizer.cpp
  formats/view.cpp
  geometry/convex_hull.cpp
  geometry/polygons.cpp
  master.cpp
  output/exr_writer.cpp
  output/image_writer.cpp
  output/output_file.cpp
  output/output_names.cpp
  output/picture.cpp
  report/progress.cpp
  report/summary.cpp
  report/timings_file.cpp
  run/crew.cpp
  run/load_scene.cpp
  run/render_run.cpp
  run/stop_signals.cpp
  schedule/schedule.cpp
  settings/settings.cpp
  text/numbers.cpp
  text/words.cpp)
target_compile_definitions(mpitrace_master PRIVATE MPITRACE_VERSION="${PROJECT_VERSION}")
target_link_libraries(mpitrace_master
  PUBLIC mpitrace_common
  PRIVATE Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json OpenEXR::OpenEXRCore ZLIB::ZLIB)
