#include "master/teams/remark_filter.h"

#include <boost/algorithm/string/erase.hpp>

#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

std::string without_name(const std::string& scene, std::string text) {
  boost::erase_all(text, printable(scene));
  // Default outputs are named after the scene.
  boost::erase_all(text, printable(scene_name(scene)) + '.');
  return text;
}

std::string without_numbers(std::string text) {
  // The blanks and tildes under a quoted line follow the lengths of its numbers.
  std::erase_if(text, [](char letter) {
    return std::string_view("0123456789.+- ~").find(letter) != std::string_view::npos;
  });
  return text;
}

}  // namespace

Remarks RemarkFilter::unseen_of(const std::string& scene, Remarks remarks) {
  bool is_repeat =
      !remarks.failed && !remarks.diagnostics.empty() &&
      !kinds_shown_.insert(without_numbers(without_name(scene, remarks.diagnostics))).second;
  if (is_repeat) remarks.diagnostics.clear();
  std::erase_if(remarks.notes, [&](const std::string& note) {
    const std::string text = without_name(scene, note);
    if (!kinds_shown_.contains(without_numbers(text))) return false;
    is_repeat |= !shown_.contains(text);
    return true;
  });
  for (const std::string& note : remarks.notes)
    kinds_shown_.insert(without_numbers(*shown_.insert(without_name(scene, note)).first));
  repeats_ += is_repeat ? 1 : 0;
  return remarks;
}

}  // namespace mpitrace
