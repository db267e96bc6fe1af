#pragma once

#include "master/run/job.h"
#include "master/run/picture_list.h"
#include "master/run/worker_pool.h"

// An animation of one scene, rendered by teams. Each frame has a checkpoint of its own, as in a run
// of that frame alone. A frame that is whole before the earlier ones is held back under a hidden
// name, and the master publishes the frames in order.
namespace mpitrace {

// Returns the teams, or none if the whole job is to render the frames together. Saved work goes on
// in the way in which it was begun. Throws InputError if a frame's checkpoint is in the way.
std::vector<Team> choose_frame_teams(Job& job, PictureList& frames);

// `pool` has all the job's ranks, which build the scene once on each node.
ExitStatus render_frames_in_teams(Job& job, const std::vector<Team>& teams, PictureList& frames,
                                  WorkerPool& pool, std::unique_ptr<Scene> scene);

}  // namespace mpitrace
