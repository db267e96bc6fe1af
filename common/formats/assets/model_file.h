#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "common/formats/read_context.h"

namespace mpitrace {

// A model's file that is being read, and the messages about it.
class ModelFile {
 public:
  // Warnings point at `place`.
  ModelFile(std::filesystem::path file_path, ReadContext& read_context, SourceSpan place)
      : path(std::move(file_path)), context(read_context), place_(place) {}

  void warn(const std::string& message) const { context.diagnostics.warn(place_, message); }
  // The note starts with the model's name. Only the first few are shown.
  void note(const std::string& message);
  // Records something that the file asks for and does not get, as a phrase such as "cameras".
  void leave_out(std::string what);
  // Records faces that are not drawn, for a `reason` such as "without an area".
  void drop_faces(std::size_t count, std::string_view reason);
  // Lists all that is left out, in one note.
  void note_what_is_left_out();

  const std::filesystem::path path;
  ReadContext& context;

 private:
  SourceSpan place_;
  std::set<std::string> notes_;
  std::set<std::string> left_out_;
};

}  // namespace mpitrace
