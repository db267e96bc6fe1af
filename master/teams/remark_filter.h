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
  // Returns how many scenes had warnings left out, or notes with other numbers than were shown.
  int repeats() const { return repeats_; }

 private:
  // These are the remarks that were shown, without the scene's name, and also without numbers.
  std::set<std::string> shown_;
  std::set<std::string> kinds_shown_;
  int repeats_ = 0;
};

}  // namespace mpitrace
