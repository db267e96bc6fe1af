#include "common/formats/assets/model_files.h"

#include <assimp/MemoryIOWrapper.h>

#include "common/base/error.h"
#include "common/formats/assets/named_files.h"
#include "common/formats/assets/sanitized_gltf.h"
#include "common/formats/assets/sanitized_stl.h"
#include "common/formats/text/extension.h"

namespace mpitrace {
namespace {

Assimp::IOStream* open_bytes(const std::string& bytes) {
  return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                    bytes.size());
}

}  // namespace

ModelFiles::ModelFiles(const std::filesystem::path& model, ModelKind kind, Sources& sources)
    : model_(without_gzip_suffix(model)), sources_(sources) {
  if (kind == ModelKind::kObj) {
    SanitizedObj sanitized = read_sanitized_obj(model, sources);
    bytes_ = std::move(sanitized.text);
    library_ = std::move(sanitized.library);
    notes_ = std::move(sanitized.notes);
  } else if (kind == ModelKind::kStl) {
    bytes_ = sanitized_stl(sources.read_binary(model));
  } else {
    bytes_ =
        sanitized_gltf(sources.read_binary(model), kind == ModelKind::kGlb, notes_.uv_transforms);
  }
}

Assimp::IOStream* ModelFiles::Open(const char* name, const char* /*mode*/) {
  if (name == model_) return open_bytes(bytes_);
  // The only other file that a sanitized OBJ names is its one material library.
  if (!library_.empty()) return open_bytes(library_);
  // This is a glTF buffer. Assimp has put the model's folder before the name in the file.
  const std::array folder = {model_.parent_path() / ""};
  std::string_view written = name;
  if (written.starts_with(folder[0].native())) written.remove_prefix(folder[0].native().size());
  const std::filesystem::path path = find_named_file(written, folder, sources_);
  try {
    return open_bytes(buffers_.emplace_back(sources_.read_binary(path)));
  } catch (const InputError&) {
    return nullptr;
  }
}

}  // namespace mpitrace
