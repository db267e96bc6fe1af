#pragma once

#include <boost/mp11/algorithm.hpp>

#include "common/base/archive.h"
#include "common/protocol/messages.h"

// How a variant of messages becomes bytes, and the parts that several kinds of messages share.
namespace mpitrace {

template <class Archive>
void serialize(Archive& archive, Encoding& encoding, unsigned /*version*/) {
  transfer(archive, encoding.formats, encoding.gamma, encoding.exr_type, encoding.exr_compression,
           encoding.channels, encoding.bits, encoding.dpi);
}

template <class Archive>
void serialize(Archive& archive, RankConfig& config, unsigned /*version*/) {
  transfer(archive, config.host, config.threads, config.isa, config.shares_scene,
           config.bound_cores, config.node);
}

template <class Archive>
void serialize(Archive& archive, Failure& failure, unsigned /*version*/) {
  transfer(archive, failure.status, failure.message);
}

// A message is one byte for its type, then its content. Trivially copyable content goes as raw
// bytes, since setting up an archive would be most of the master's work for a block.
template <class Variant>
std::string pack_variant(const Variant& message) {
  std::string bytes(1, static_cast<char>(message.index()));
  std::visit(
      [&]<class Content>(const Content& content) {
        if constexpr (std::is_trivially_copyable_v<Content>) {
          if (!std::is_empty_v<Content>)
            bytes.append(reinterpret_cast<const char*>(&content), sizeof content);
        } else {
          bytes = to_archive(content, bytes);
        }
      },
      message);
  return bytes;
}

template <class Variant>
Variant unpack_variant(std::string_view bytes) {
  constexpr std::size_t kTypeCount = std::variant_size_v<Variant>;
  const auto index = static_cast<std::uint8_t>(bytes.at(0));
  if (index >= kTypeCount) throw std::runtime_error("a message of an unknown type arrived");
  bytes.remove_prefix(1);
  Variant message;
  boost::mp11::mp_with_index<kTypeCount>(index, [&](auto type) {
    auto& content = message.template emplace<type()>();
    if constexpr (std::is_trivially_copyable_v<std::remove_reference_t<decltype(content)>>) {
      bytes.copy(reinterpret_cast<char*>(&content), sizeof content);
    } else {
      content = from_archive<std::remove_reference_t<decltype(content)>>(bytes);
    }
  });
  return message;
}

}  // namespace mpitrace
