#pragma once

#include <assimp/DefaultIOSystem.h>

#include <string>

#include "master/formats/sources.h"

namespace mpitrace {

// How Assimp opens a model's files. Each is noted, and OBJ text is put as Assimp wants it.
class ModelFiles final : public Assimp::DefaultIOSystem {
 public:
  explicit ModelFiles(Sources& sources) : sources_(sources) {}

  Assimp::IOStream* Open(const char* name, const char* mode) override;

  // The library of materials that was not found, if any.
  const std::string& missing_library() const { return missing_library_; }

 private:
  Sources& sources_;
  std::string missing_library_;
};

}  // namespace mpitrace
