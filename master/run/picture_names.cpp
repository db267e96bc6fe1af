#include "master/run/picture_names.h"

namespace mpitrace {

std::vector<ImagePath> name_picture(const Options& options, std::optional<int> frame,
                                    std::optional<int> camera) {
  std::vector<ImagePath> images = images_to_write(options);
  if (frame) {
    images = with_frame_number(std::move(images), *frame);
  } else if (options.movie_frame) {
    for (ImagePath& image : images) {
      if (options.is_trajectory_frame || asks_for_number(image) || !is_named_after_scene(image))
        image = with_frame_number({image}, *options.movie_frame)[0];
    }
  }
  if (camera) images = with_camera_number(std::move(images), *camera);
  // The scene's name goes in last, since any # in it is only text.
  return options.movie_frame ? with_scene_name(std::move(images), options.scene) : images;
}

std::filesystem::path checkpoint_path_of(const Options& options,
                                         const std::vector<ImagePath>& first_images) {
  const std::string& given = options.checkpoint;
  if (first_images.empty() || (!given.empty() && !options.has_checkpoint_per_picture)) return given;
  const std::filesystem::path& first = first_images[0].path;
  if (given.empty()) return first.native() + ".checkpoint";
  // Under -o {name}/a.png, only the folders tell the pictures apart.
  const bool has_own_folder = first.parent_path() != images_to_write(options)[0].path.parent_path();
  std::string name = has_own_folder ? first : first.filename();
  std::ranges::replace(name, '/', '_');
  return given + (given.ends_with('/') ? "" : ".") + name + ".checkpoint";
}

}  // namespace mpitrace
