# The master's role. The program that links it adds mpitrace_mpi or mpitrace_smpi.
add_library(mpitrace_master STATIC
  check/empty_views.cpp
  check/enclosed_lights.cpp
  check/settings_without_effect.cpp
  cli/options.cpp
  cli/scene_list.cpp
  cli/tachyon_flags.cpp
  cli/tachyon_mode.cpp
  master.cpp
  one_scene.cpp
  output/bmp_writer.cpp
  output/camera_matrices.cpp
  output/checkpoint.cpp
  output/checkpoint_format.cpp
  output/checkpoint_reader.cpp
  output/colour_profile.cpp
  output/disk_file.cpp
  output/exr_writer.cpp
  output/finished_frame.cpp
  output/folder_listing.cpp
  output/identity.cpp
  output/image_writer.cpp
  output/manifest.cpp
  output/output_file.cpp
  output/output_lock.cpp
  output/output_names.cpp
  output/picture_files.cpp
  output/png_writer.cpp
  output/preview.cpp
  output/process_tag.cpp
  output/strip_buffer.cpp
  output/tiff_writer.cpp
  output/video.cpp
  report/progress.cpp
  report/run_record.cpp
  report/summary.cpp
  report/timings_file.cpp
  report/trace_file.cpp
  run/describe_settings.cpp
  run/dispatch_loop.cpp
  run/earlier_defaults.cpp
  run/finished_still.cpp
  run/finished_video.cpp
  run/job.cpp
  run/job_control.cpp
  run/live_preview.cpp
  run/load_scene.cpp
  run/picture_list.cpp
  run/picture_names.cpp
  run/saved_preview.cpp
  run/saved_work.cpp
  run/scene_run.cpp
  run/worker_pool.cpp
  schedule/schedule.cpp
  teams/dealer.cpp
  teams/form_teams.cpp
  teams/movie.cpp
  teams/picture_queue.cpp
  teams/remark_filter.cpp
  teams/team_frames.cpp
  teams/team_leader.cpp
  teams/team_messages.cpp
  teams/team_plan.cpp
  teams/team_recorder.cpp)
mpitrace_compile_by_folder(mpitrace_master "^(.+)/")
target_compile_definitions(mpitrace_master PRIVATE MPITRACE_VERSION="${PROJECT_VERSION}")
target_link_libraries(mpitrace_master
  PUBLIC mpitrace_protocol mpitrace_readers
  PRIVATE Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json OpenEXR::OpenEXR
          OpenEXR::OpenEXRCore PkgConfig::lcms2 TIFF::TIFF ZLIB::ZLIB)
