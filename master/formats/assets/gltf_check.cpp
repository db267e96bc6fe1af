#include "master/formats/assets/gltf_check.h"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "common/base/error.h"
#include "master/limits.h"

namespace mpitrace {

namespace {

using Json = nlohmann::json;

void check_depth(std::size_t depth) {
  if (depth > kMaxModelNesting)
    throw InputError(fmt::format("its nesting is beyond the limit of {}", kMaxModelNesting));
}

void check_values(const Json& value, std::size_t depth) {
  check_depth(depth);
  if (!value.is_structured()) return;
  for (const Json& inner : value) check_values(inner, depth + 1);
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
  for (std::size_t above : parents) {
    for (std::size_t depth = 1; above != none; above = parents[above]) check_depth(++depth);
  }
}

}  // namespace

void check_gltf_is_shallow(const std::filesystem::path& path, bool is_binary) {
  constexpr int kBinaryHeaderBytes = 20;
  std::ifstream file(path, std::ios::binary);
  file.seekg(is_binary ? kBinaryHeaderBytes : 0);
  Json root;
  try {
    file >> root;
  } catch (const Json::exception&) {
    // What was read up to the fault is checked.
  }
  check_values(root, 0);
  if (root.contains("nodes") && root["nodes"].is_array()) check_nodes(root["nodes"]);
}

}  // namespace mpitrace
