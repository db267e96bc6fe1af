#include "master/formats/assets/model_files.h"

#include <assimp/MemoryIOWrapper.h>

#include <charconv>

#include "master/formats/tokenizer.h"
#include "master/text/file_bytes.h"
#include "master/text/words.h"

namespace mpitrace {
namespace {

bool is_text_stl(const std::filesystem::path& path) {
  // A binary one may start with the same word, but has a zero in its count of faces or soon after.
  const std::string head = read_bytes(path, 0, 512);
  return head.find('\0') == std::string::npos &&
         equal_ignoring_case(Tokenizer(head, {}).next().substr(0, 5), "solid");
}

// Assimp knows lower case alone, and takes a file that is cut off for a whole one.
std::string plain_stl(const std::filesystem::path& path) {
  std::string text = lower_case(read_bytes(path));
  text.erase(0, text.find("solid"));
  const std::size_t last_face = text.rfind("facet normal");
  if (last_face != std::string::npos && text.find("solid", last_face) == std::string::npos)
    throw InputError("it is cut off: no 'endsolid' follows its last face");
  return text;
}

Assimp::IOStream* open_text(const std::string& text) {
  return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(text.data()),
                                    text.size());
}

}  // namespace

ModelFiles::ModelFiles(const std::filesystem::path& model, ModelKind kind, Sources& sources)
    : model_(model), sources_(sources) {
  if (kind == ModelKind::kObj) {
    PlainObj plain = read_plain_obj(model, sources);
    text_ = std::move(plain.text);
    library_ = std::move(plain.library);
    notes_ = std::move(plain.notes);
  } else if (kind == ModelKind::kStl && is_text_stl(model)) {
    text_ = plain_stl(model);
  } else if (read_bytes(model, 0, kByteOrderMark.size()) == kByteOrderMark) {
    text_ = read_bytes(model).substr(kByteOrderMark.size());
  }
}

Assimp::IOStream* ModelFiles::Open(const char* name, const char* mode) {
  if (name == model_) return text_.empty() ? disk_.Open(name, mode) : open_text(text_);
  if (!library_.empty()) return open_text(library_);
  const std::string folder = (model_.parent_path() / "").string();
  std::string path = name;
  if (!Exists(name) && path.starts_with(folder))
    path = folder + from_uri(path.substr(folder.size()));
  try {
    sources_.note_binary(path);
  } catch (const InputError&) {
    return nullptr;
  }
  return disk_.Open(path.c_str(), mode);
}

PlainObj::Notes ModelFiles::finish() {
  std::string().swap(text_);
  return std::move(notes_);
}

std::string from_uri(std::string_view uri) {
  std::string name;
  for (std::size_t at = 0; at < uri.size(); ++at) {
    unsigned char byte = 0;
    const bool is_escape =
        uri[at] == '%' && at + 2 < uri.size() &&
        std::from_chars(&uri[at + 1], &uri[at + 1] + 2, byte, 16).ptr == &uri[at + 1] + 2;
    name += is_escape ? static_cast<char>(byte) : uri[at];
    if (is_escape) at += 2;
  }
  return name;
}

}  // namespace mpitrace
