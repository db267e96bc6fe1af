#pragma once

#include <set>

#include "master/run/load_scene.h"

namespace mpitrace {

// Thins out the remarks on a movie's scenes. Thousands of frames that one program has exported earn
// the same warnings and notes, so those that differ only in the scene's name and in numbers are
// shown once. Errors are always shown.
class RemarkFilter {
 public:
  // Returns the remarks that are to be shown.
  Remarks unseen_of(const std::string& scene, Remarks remarks);
  // Returns how many scenes' warnings have been left out.
  int repeats() const { return repeats_; }

 private:
  bool is_new(const std::string& scene, std::string text);

  std::set<std::string> seen_;
  int repeats_ = 0;
};

}  // namespace mpitrace
