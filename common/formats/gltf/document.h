#pragma once

#include <map>
#include <memory>

#include "common/formats/gltf/value.h"

namespace mpitrace {

// The JSON and the buffers of a .gltf or .glb file. All functions throw InputError.
class GltfDocument {
 public:
  // Refuses other versions than 2, and extensions without which the file would be misread.
  explicit GltfDocument(ModelFile& file);
  ~GltfDocument();
  GltfDocument(const GltfDocument&) = delete;
  GltfDocument& operator=(const GltfDocument&) = delete;

  GltfValue root() const { return {json_.get(), "the file", model}; }
  // Returns the element of one of the root's lists that `index` names.
  GltfValue element(const std::string& list, const GltfValue& index) const {
    return root()[list].element(index.index_in(root()[list]));
  }

  // Returns the bytes of the buffer view that `index` names. A buffer is read when it is first
  // used.
  std::string_view view_bytes(const GltfValue& index);

  // Records the extensions of an object that we do not honour.
  void list_extensions(const GltfValue& object) const;

  ModelFile& model;

 private:
  std::string_view buffer_bytes(const GltfValue& index);
  void list_extension(std::string_view name) const;

  std::unique_ptr<nlohmann::json> json_;
  std::string file_bytes_;
  // This is a .glb file's own buffer, within file_bytes_.
  std::string_view binary_chunk_;
  std::map<std::size_t, std::string> buffers_;
};

inline bool is_data_uri(std::string_view uri) { return uri.starts_with("data:"); }
// Throws InputError.
std::string bytes_of_data_uri(std::string_view uri);

}  // namespace mpitrace
