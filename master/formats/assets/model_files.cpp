#include "master/formats/assets/model_files.h"

#include <assimp/MemoryIOWrapper.h>

#include <fstream>
#include <memory>

#include "common/base/error.h"
#include "master/formats/tokenizer.h"
#include "master/text/file_bytes.h"
#include "master/text/words.h"

namespace mpitrace {
namespace {

bool starts_with_mark(const std::filesystem::path& path) {
  return read_bytes(path, 0, kByteOrderMark.size()) == kByteOrderMark;
}

// Assimp misreads a byte order mark, indents, and comments after numbers. In a name, # is a letter.
Assimp::IOStream* open_tidied(const std::filesystem::path& path) {
  const std::size_t room = std::filesystem::file_size(path) + 1;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): the stream frees it with delete[].
  auto bytes = std::make_unique<std::uint8_t[]>(room);
  std::size_t size = 0;
  std::ifstream file(path, std::ios::binary);
  for (std::string typed; std::getline(file, typed) && size + typed.size() < room;) {
    std::string_view line = typed;
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    line = trim_front(line);
    // Old Macs end their lines with a return alone.
    const bool is_one_line = line.substr(0, line.size() - 1).find('\r') == std::string_view::npos;
    if (is_one_line && (line.starts_with('v') || line.starts_with('f')))
      line = line.substr(0, line.find('#'));
    size += line.copy(reinterpret_cast<char*>(&bytes[size]), line.size());
    bytes[size++] = '\n';
  }
  return new Assimp::MemoryIOStream(bytes.release(), size, true);
}

}  // namespace

Assimp::IOStream* ModelFiles::Open(const char* name, const char* mode) {
  const std::string extension = lower_case(std::filesystem::path(name).extension().string());
  const bool is_library = extension == ".mtl";
  try {
    sources_.note_binary(name);
  } catch (const InputError&) {
    if (is_library && missing_library_.empty()) missing_library_ = name;
    return nullptr;
  }
  if (is_library) missing_library_.clear();
  return is_library || extension == ".obj" || starts_with_mark(name) ? open_tidied(name)
                                                                     : disk_.Open(name, mode);
}

}  // namespace mpitrace
