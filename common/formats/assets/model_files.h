#pragma once

#include <assimp/DefaultIOSystem.h>

#include <deque>
#include <string>

#include "common/formats/assets/model.h"
#include "common/formats/assets/sanitized_obj.h"

namespace mpitrace {

// How Assimp opens a model's files. Each is noted, and put as Assimp wants it.
class ModelFiles final : public Assimp::IOSystem {
 public:
  // Throws InputError for what Assimp would misread.
  ModelFiles(const std::filesystem::path& model, ModelKind kind, Sources& sources);

  Assimp::IOStream* Open(const char* name, const char* mode) override;
  void Close(Assimp::IOStream* file) override { disk_.Close(file); }
  bool Exists(const char* name) const override { return disk_.Exists(name); }
  char getOsSeparator() const override { return disk_.getOsSeparator(); }

  const SanitizedObj::Notes& notes() const { return notes_; }

 private:
  Assimp::DefaultIOSystem disk_;
  std::filesystem::path model_;
  Sources& sources_;
  std::string bytes_;
  std::string library_;
  // Those of a glTF file. Assimp's streams point into them.
  std::deque<std::string> buffers_;
  SanitizedObj::Notes notes_;
};

}  // namespace mpitrace
