#include "master/teams/remark_filter.h"

#include <boost/algorithm/string/erase.hpp>

#include "common/formats/text/words.h"

namespace mpitrace {

bool RemarkFilter::is_new(const std::string& scene, std::string text) {
  boost::erase_all(text, printable(scene));
  // Default outputs are named after the scene.
  boost::erase_all(text, printable(scene_name(scene)) + '.');
  // The blanks and tildes under a quoted line follow the lengths of its numbers.
  std::erase_if(text, [](char letter) {
    return std::string_view("0123456789.+- ~").find(letter) != std::string_view::npos;
  });
  return seen_.insert(std::move(text)).second;
}

Remarks RemarkFilter::unseen_of(const std::string& scene, Remarks remarks) {
  if (!remarks.failed && !remarks.diagnostics.empty() && !is_new(scene, remarks.diagnostics)) {
    remarks.diagnostics.clear();
    ++repeats_;
  }
  std::erase_if(remarks.notes, [&](const std::string& note) { return !is_new(scene, note); });
  return remarks;
}

}  // namespace mpitrace
