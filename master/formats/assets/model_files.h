#pragma once

#include <assimp/DefaultIOSystem.h>

#include <string>

#include "master/formats/assets/model.h"
#include "master/formats/assets/plain_obj.h"

namespace mpitrace {

// How Assimp opens a model's files. Each is noted, and text is put as Assimp wants it.
class ModelFiles final : public Assimp::IOSystem {
 public:
  // Throws InputError for text that Assimp would misread.
  ModelFiles(const std::filesystem::path& model, ModelKind kind, Sources& sources);

  Assimp::IOStream* Open(const char* name, const char* mode) override;
  void Close(Assimp::IOStream* file) override { disk_.Close(file); }
  bool Exists(const char* name) const override { return disk_.Exists(name); }
  char getOsSeparator() const override { return disk_.getOsSeparator(); }

  // Frees the text.
  PlainObj::Notes finish();

 private:
  Assimp::DefaultIOSystem disk_;
  std::filesystem::path model_;
  Sources& sources_;
  // Empty where Assimp can read the model's file as it is.
  std::string text_;
  std::string library_;
  PlainObj::Notes notes_;
};

// glTF names its files with %20 for a space, and so on.
std::string from_uri(std::string_view uri);

}  // namespace mpitrace
