#pragma once

#include "master/teams/movie.h"

// A movie of particles takes its framing, radius and colour range from its first frame, which the
// master reads for all the teams.
namespace mpitrace {

// Returns the movie that a scene with LoadedScene::trajectory_frames stands for.
Movie movie_of_trajectories(const Job& job, LoadedScene loaded, Remarks told);

// Returns the movie of these scenes. A numbered series of particle files counts as one trajectory.
Movie movie_of_files(const Job& job, SceneList list);

}  // namespace mpitrace
