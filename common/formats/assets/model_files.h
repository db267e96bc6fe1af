#pragma once

#include <assimp/DefaultIOSystem.h>

#include <deque>
#include <string>

#include "common/formats/assets/model.h"
#include "common/formats/assets/sanitized_obj.h"

namespace mpitrace {

// The file system that Assimp sees. Each file is read through Sources, so that it is hashed, and
// the model and its materials are served in sanitized form.
class ModelFiles final : public Assimp::IOSystem {
 public:
  // Throws InputError for a file that Assimp would misread.
  ModelFiles(const std::filesystem::path& model, ModelKind kind, Sources& sources);

  Assimp::IOStream* Open(const char* name, const char* mode) override;
  void Close(Assimp::IOStream* file) override { disk_.Close(file); }
  bool Exists(const char* name) const override { return name == model_ || disk_.Exists(name); }
  char getOsSeparator() const override { return disk_.getOsSeparator(); }

  const SanitizedObj::Notes& notes() const { return notes_; }

 private:
  Assimp::DefaultIOSystem disk_;
  // Assimp knows the model by this name, which has no .gz.
  std::filesystem::path model_;
  Sources& sources_;
  std::string bytes_;
  std::string library_;
  // These are a glTF file's external buffers. Assimp's streams point into them.
  std::deque<std::string> buffers_;
  SanitizedObj::Notes notes_;
};

}  // namespace mpitrace
