#pragma once

#include <assimp/DefaultIOSystem.h>

#include <string>

#include "master/formats/sources.h"

namespace mpitrace {

// How Assimp opens a model's files. Each is noted, and text is put as Assimp wants it.
class ModelFiles final : public Assimp::IOSystem {
 public:
  explicit ModelFiles(Sources& sources) : sources_(sources) {}

  Assimp::IOStream* Open(const char* name, const char* mode) override;
  void Close(Assimp::IOStream* file) override { disk_.Close(file); }
  bool Exists(const char* name) const override { return disk_.Exists(name); }
  char getOsSeparator() const override { return disk_.getOsSeparator(); }

  // The library of materials that was not found, if any.
  const std::string& missing_library() const { return missing_library_; }

 private:
  Assimp::DefaultIOSystem disk_;
  Sources& sources_;
  std::string missing_library_;
};

}  // namespace mpitrace
