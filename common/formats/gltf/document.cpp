#include "common/formats/gltf/document.h"

#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <cstring>
#include <nlohmann/json.hpp>
#include <sstream>

#include "common/formats/assets/named_files.h"
#include "common/formats/text/text_check.h"
#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

using Json = nlohmann::json;

constexpr std::array kHonouredExtensions = {"EXT_mesh_gpu_instancing",
                                            "KHR_draco_mesh_compression",
                                            "KHR_materials_emissive_strength",
                                            "KHR_materials_ior",
                                            "KHR_materials_pbrSpecularGlossiness",
                                            "KHR_materials_transmission",
                                            "KHR_materials_unlit",
                                            "KHR_materials_volume",
                                            "KHR_mesh_quantization",
                                            "KHR_texture_transform"};

bool is_honoured(std::string_view extension) {
  return std::ranges::count(kHonouredExtensions, extension) > 0;
}

void check_nesting(const Json& value, std::size_t depth) {
  if (depth > kMaxModelNesting)
    throw InputError(fmt::format("its nesting is beyond the limit of {}", kMaxModelNesting));
  if (!value.is_structured()) return;
  for (const Json& inner : value) check_nesting(inner, depth + 1);
}

// Replaces invalid UTF-8, since some exporters write names in their system's code page.
std::string as_utf8(std::string_view text) {
  return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
}

bool starts_as_gltf(std::string_view start) {
  // Blanks and a byte order mark may precede the JSON.
  const std::size_t first = start.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  return start.starts_with("glTF") || first == std::string_view::npos || start[first] == '{';
}

void parse_gltf_json(std::string_view text, Json& root) {
  refuse_utf16(text);
  try {
    // A stream stops at the value's end, so any padding may follow. JSON has no zero byte, but an
    // unfinished download may have gigabytes of them.
    std::istringstream(as_utf8(text.substr(0, text.find('\0')))) >> root;
  } catch (const Json::exception& error) {
    // The part that was parsed before the error may already exceed the nesting limit.
    check_nesting(root, 0);
    const std::string_view message = error.what();
    throw InputError(fmt::format("it is no sound glTF:{}", message.substr(message.find(']') + 1)));
  }
  check_nesting(root, 0);
}

[[noreturn]] void refuse_version(std::string_view version) {
  throw InputError(fmt::format("it is glTF {}, and only 2.0 is read", in_quotes(version)));
}

struct GlbChunks {
  std::string_view json;
  std::string_view binary;
};

// A .glb file is "glTF", its version and its size, and then chunks. Each has a size and a type.
GlbChunks split_glb(std::string_view bytes) {
  const auto take = [&](std::size_t size) {
    if (size > bytes.size()) throw InputError("it is cut off");
    return std::exchange(bytes, bytes.substr(size)).substr(0, size);
  };
  const auto take_word = [&] {
    std::uint32_t word = 0;
    std::memcpy(&word, take(sizeof word).data(), sizeof word);
    return word;
  };
  const std::size_t file_size = bytes.size();
  take(4);
  if (const std::uint32_t version = take_word(); version != 2)
    refuse_version(std::to_string(version));
  if (take_word() > file_size) throw InputError("it is cut off");
  const std::size_t json_size = take_word();
  take(4);
  GlbChunks chunks{take(json_size), {}};
  // Some writers do not count the padding, and some leave it out.
  constexpr std::size_t kChunkHeader = 8;
  const std::size_t type = bytes.substr(0, kChunkHeader + 3).find(std::string_view("BIN\0", 4), 4);
  if (type != std::string_view::npos) chunks.binary = bytes.substr(type + 4);
  return chunks;
}

}  // namespace

GltfDocument::GltfDocument(ModelFile& file)
    : model(file),
      json_(std::make_unique<Json>()),
      file_bytes_(model.context.sources.read_binary(model.path, starts_as_gltf)) {
  if (file_bytes_.starts_with("glTF")) {
    const auto [text, binary] = split_glb(file_bytes_);
    binary_chunk_ = binary;
    parse_gltf_json(text, *json_);
  } else {
    parse_gltf_json(std::exchange(file_bytes_, {}), *json_);
  }
  const Json::json_pointer path("/asset/version");
  if (!json_->contains(path)) throw InputError("it is no sound glTF: it names no version");
  const Json& given = json_->at(path);
  if (const std::string version = given.is_string() ? given.get<std::string>() : given.dump();
      !version.starts_with('2'))
    refuse_version(version);

  for (const GltfValue& each : root()["extensionsRequired"].elements()) {
    const std::string_view name = each.text();
    if (!is_honoured(name) && !name.starts_with("KHR_materials_") && name != "KHR_lights_punctual")
      throw InputError(
          fmt::format("it needs the extension {}; export it without", in_quotes(name)));
    list_extension(name);
  }
  for (const GltfValue& each : root()["extensionsUsed"].elements()) list_extension(each.text());
  list_extensions(root());
}

GltfDocument::~GltfDocument() = default;

void GltfDocument::list_extension(std::string_view name) const {
  // Metadata changes no picture.
  if (!is_honoured(name) && !name.starts_with("KHR_xmp"))
    model.leave_out("the extension " + in_quotes(name));
}

void GltfDocument::list_extensions(const GltfValue& object) const {
  for (const GltfValue& each : object["extensions"].members()) list_extension(each.name());
}

std::string_view GltfDocument::buffer_bytes(const GltfValue& index) {
  const GltfValue buffer = element("buffers", index);
  if (!buffer["uri"] && index.whole() == 0 && !binary_chunk_.empty()) return binary_chunk_;
  if (const auto known = buffers_.find(index.whole()); known != buffers_.end())
    return known->second;
  const std::string_view uri = buffer.required("uri").text();
  const std::array folder = {model.path.parent_path()};
  return buffers_[index.whole()] =
             is_data_uri(uri)
                 ? bytes_of_data_uri(uri)
                 : model.context.sources.read_binary(find_named_file(uri, folder, model.context));
}

std::string_view GltfDocument::view_bytes(const GltfValue& index) {
  const GltfValue view = element("bufferViews", index);
  const std::string_view buffer = buffer_bytes(view.required("buffer"));
  const std::size_t offset = view["byteOffset"].whole();
  const std::size_t length = view.required("byteLength").whole();
  if (offset + length > buffer.size())
    throw InputError(fmt::format("buffer view {} ends at byte {}, but its buffer has only {}",
                                 index.whole(), offset + length, buffer.size()));
  return buffer.substr(offset, length);
}

std::string bytes_of_data_uri(std::string_view uri) try {
  namespace iterators = boost::archive::iterators;
  using Decoder = iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6>;
  constexpr std::string_view kMark = ";base64,";
  const std::size_t mark = uri.find(kMark);
  if (mark == std::string_view::npos) throw InputError("a data URI is not in base64");
  const std::string_view digits = uri.substr(mark + kMark.size());
  std::string bytes((digits.find_last_not_of('=') + 1) * 6 / 8, '\0');
  std::copy_n(Decoder(digits.data()), bytes.size(), bytes.begin());
  return bytes;
} catch (const boost::archive::iterators::dataflow_exception&) {
  throw InputError("a data URI has a letter that base64 lacks");
}

}  // namespace mpitrace
