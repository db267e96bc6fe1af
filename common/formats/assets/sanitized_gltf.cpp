#include "common/formats/assets/sanitized_gltf.h"

#include <cstring>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>
#include <vector>

#include "common/formats/limits.h"
#include "common/formats/sources.h"
#include "common/formats/text/words.h"
#include "common/math/elementary.h"

namespace mpitrace {
namespace {

using Json = nlohmann::json;

void check_depth(std::size_t depth) {
  if (depth > kMaxModelNesting)
    throw InputError(fmt::format("its nesting is beyond the limit of {}", kMaxModelNesting));
}

void check_nesting(const Json& value, std::size_t depth) {
  check_depth(depth);
  if (!value.is_structured()) return;
  for (const Json& inner : value) check_nesting(inner, depth + 1);
}

void check_nodes(const Json& nodes) {
  const std::size_t none = nodes.size();
  std::vector<std::size_t> parents(nodes.size(), none);
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (!nodes[node].contains("children")) continue;
    for (const Json& child : nodes[node]["children"]) {
      if (!child.is_number_unsigned() || child >= nodes.size()) continue;
      if (std::exchange(parents[child.get<std::size_t>()], node) != none)
        throw InputError("a node has two parents, which glTF forbids");
    }
  }
  for (std::size_t ancestor : parents) {
    for (std::size_t depth = 1; ancestor != none; ancestor = parents[ancestor])
      check_depth(++depth);
  }
}

void check_extension(const std::string& name) {
  constexpr std::array kHarmless = {"KHR_draco_mesh_compression", "KHR_lights_punctual",
                                    "KHR_mesh_quantization", "KHR_texture_transform"};
  if (!name.starts_with("KHR_materials_") && std::ranges::count(kHarmless, name) == 0)
    throw InputError(fmt::format("it needs the extension {}; export it without", in_quotes(name)));
}

// Checks a mesh primitive, and returns whether it has a triangle.
bool check_part(const Json& part, const Json& accessors) {
  // These are glTF's codes. The modes below kTriangles are points and lines.
  constexpr int kTriangles = 4;
  constexpr int kFloats = 5126;
  const auto accessor = [&](const Json& number) -> const Json& {
    if (!number.is_number_unsigned() || number >= accessors.size())
      throw InputError("a part names an accessor that is not there");
    return accessors.at(number.get<std::size_t>());
  };
  const Json& attributes = part.at("attributes");
  if (part.value("mode", Json(kTriangles)) < kTriangles || !attributes.contains("POSITION"))
    return false;
  const Json& points = accessor(attributes["POSITION"]);
  for (const auto& [name, number] : attributes.items()) {
    const bool is_vector = name == "POSITION" || name == "NORMAL" || name.starts_with("TEXCOORD");
    if (is_vector && accessor(number).at("componentType") != kFloats)
      throw InputError(in_quotes(name) + " is in whole numbers; export it without quantization");
    if (accessor(number).at("count") != points.at("count"))
      throw InputError(in_quotes(name) + " has not one value for each vertex");
  }
  return (part.contains("indices") ? accessor(part["indices"]) : points).at("count") >= 3;
}

void check_and_prune(Json& root) {
  check_nodes(root["nodes"]);
  for (const Json& name : root.value("extensionsRequired", Json()))
    check_extension(name.get<std::string>());
  for (const char* unused : {"animations", "skins"}) root.erase(unused);
  for (Json& node : root["nodes"]) node.erase("skin");
  for (Json& mesh : root["meshes"]) {
    std::erase_if(mesh.at("primitives").get_ref<Json::array_t&>(),
                  [&](const Json& part) { return !check_part(part, root.at("accessors")); });
  }
}

// Converts a KHR_texture_transform. The file's v axis points down, and Assimp's points up.
Affine uv_transform_of(const Json& transform) {
  const auto number = [&](const char* path, double otherwise) {
    const Json::json_pointer pointer(path);
    const bool is_given = transform.contains(pointer) && transform[pointer].is_number();
    return is_given ? transform[pointer].get<double>() : otherwise;
  };
  const double cosine = portable::cos(number("/rotation", 0));
  const double sine = portable::sin(number("/rotation", 0));
  const double scale_u = number("/scale/0", 1);
  const double scale_v = number("/scale/1", 1);
  return {
      {cosine * scale_u, sine * scale_u, 0},
      {-sine * scale_v, cosine * scale_v, 0},
      {0, 0, 1},
      {number("/offset/0", 0) + sine * scale_v, 1 - number("/offset/1", 0) - cosine * scale_v, 0}};
}

// We compute texture transforms ourselves: Assimp misapplies them, and uses the C library's sines,
// which differ by processor.
void collect_uv_transforms(Json& materials, UvTransforms& uv_transforms) {
  constexpr std::array kTextures = {
      "/pbrMetallicRoughness/baseColorTexture",
      "/extensions/KHR_materials_pbrSpecularGlossiness/diffuseTexture"};
  for (std::size_t number = 0; number < materials.size(); ++number) {
    Json& material = materials[number];
    if (!material.is_object()) continue;
    const std::string name = std::to_string(number);
    material["name"] = name;
    for (const std::string texture : kTextures) {
      const Json::json_pointer transform(texture + "/extensions/KHR_texture_transform");
      if (material.contains(transform)) uv_transforms[name] = uv_transform_of(material[transform]);
    }
  }
}

// Replaces invalid UTF-8, since some exporters write names in their system's code page.
std::string as_utf8(std::string_view text) {
  return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
}

std::string sanitized_json(std::string_view text, UvTransforms& uv_transforms) {
  Json root;
  try {
    std::istringstream(as_utf8(text)) >> root;
    check_nesting(root, 0);
    for (const char* list : {"nodes", "meshes"}) root.emplace(list, Json::array());
    check_and_prune(root);
    if (root.contains("materials") && root["materials"].is_array())
      collect_uv_transforms(root["materials"], uv_transforms);
    return root.dump();
  } catch (const Json::exception& error) {
    // The part that was parsed before the error may already exceed the nesting limit.
    check_nesting(root, 0);
    const std::string_view message = error.what();
    throw InputError(fmt::format("it is no sound glTF:{}", message.substr(message.find(']') + 1)));
  }
}

// The header of a .glb file, followed by the header of its first chunk.
struct BinaryHeader {
  std::uint32_t magic;
  std::uint32_t version;
  std::uint32_t file_size;
  std::uint32_t json_size;
  std::uint32_t json_magic;
};

}  // namespace

std::string sanitized_gltf(std::string_view bytes, bool is_binary, UvTransforms& uv_transforms) {
  if (!is_binary)
    return sanitized_json(
        bytes.substr(bytes.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0), uv_transforms);
  BinaryHeader header{};
  if (!bytes.starts_with("glTF") || bytes.size() < sizeof header)
    throw InputError("it is no binary glTF");
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.file_size > bytes.size() || sizeof header + header.json_size > bytes.size())
    throw InputError("it is cut off");
  std::string json = sanitized_json(bytes.substr(sizeof header, header.json_size), uv_transforms);
  // A .glb file's chunks are padded to a multiple of four bytes.
  json.resize((json.size() + 3) / 4 * 4, ' ');
  const std::string_view data = bytes.substr(sizeof header + header.json_size);
  header.json_size = json.size();
  header.file_size = sizeof header + json.size() + data.size();
  return std::string(reinterpret_cast<const char*>(&header), sizeof header)
      .append(json)
      .append(data);
}

}  // namespace mpitrace
