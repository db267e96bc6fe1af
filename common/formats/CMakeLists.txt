# The readers layer.
add_library(mpitrace_readers STATIC
  assets/decode_image.cpp
  assets/decode_simple_images.cpp
  assets/model.cpp
  assets/model_faces.cpp
  assets/model_files.cpp
  assets/model_materials.cpp
  assets/named_files.cpp
  assets/ply_file.cpp
  assets/ply_model.cpp
  assets/sanitized_gltf.cpp
  assets/sanitized_mtl.cpp
  assets/sanitized_obj.cpp
  assets/sanitized_stl.cpp
  assets/texture_loader.cpp
  assets/wavefront_lines.cpp
  camera_basis.cpp
  complete_scene.cpp
  contest.cpp
  conventions.cpp
  diagnostics.cpp
  fields.cpp
  file_stack.cpp
  geometry/convex_hull.cpp
  geometry/facets.cpp
  geometry/polygons.cpp
  geometry/smoothing.cpp
  input_hash.cpp
  list_views.cpp
  lone_model.cpp
  nff.cpp
  read_context.cpp
  read_scene.cpp
  rt/cameras.cpp
  rt/directives.cpp
  rt/lights.cpp
  rt/line.cpp
  rt/materials.cpp
  rt/meshes.cpp
  rt/reader.cpp
  rt/shapes.cpp
  scene_builder.cpp
  settings/settings.cpp
  sff/arguments.cpp
  sff/directives.cpp
  sff/reader.cpp
  sff/surfaces.cpp
  sff/transforms.cpp
  sources.cpp
  tachyon/camera.cpp
  tachyon/camera_file.cpp
  tachyon/directives.cpp
  tachyon/images.cpp
  tachyon/reader.cpp
  tachyon/shapes.cpp
  tachyon/texture_functions.cpp
  tachyon/textures.cpp
  text/gzip_file.cpp
  text/numbers.cpp
  text/words.cpp
  tokenizer.cpp)
mpitrace_compile_by_folder(mpitrace_readers "^([^/]*/|)")
target_link_libraries(mpitrace_readers
  PUBLIC mpitrace_scene
  PRIVATE assimp::assimp Boost::headers nlohmann_json::nlohmann_json OpenEXR::OpenEXR
          PkgConfig::turbojpeg PNG::PNG ZLIB::ZLIB)
