#pragma once

#include "master/cli/scene_list.h"
#include "master/output/manifest.h"

// A video has a manifest too, since its frames are gone once it is whole. A movie's would be too
// long if it listed every scene, so their hashes go into Manifest::request.
namespace mpitrace {

// These return the manifest's request and files, for a job's one scene that has these files, or for
// a movie whose frames are whole. The second returns nothing if a frame lacks its manifest.
Manifest manifest_of_video(const Options& options, const std::vector<InputFile>& files);
std::optional<Manifest> manifest_of_video(const Options& options,
                                          const std::vector<SceneFile>& scenes,
                                          const std::vector<std::filesystem::path>& frames);

// Under --resume, returns the video's manifest if it is finished, and so are the `pictures` of the
// other outputs. `scenes` is empty unless the job is a movie.
std::optional<Manifest> find_finished_video(const Options& options,
                                            const std::vector<SceneFile>& scenes,
                                            const std::vector<std::filesystem::path>& pictures,
                                            const std::vector<InputFile>& known = {});

}  // namespace mpitrace
