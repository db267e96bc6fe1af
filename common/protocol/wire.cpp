#include "common/protocol/wire.h"

#include <boost/archive/binary_iarchive.hpp>
#include <boost/archive/binary_oarchive.hpp>
#include <boost/iostreams/device/array.hpp>
#include <boost/iostreams/stream_buffer.hpp>
#include <boost/mp11/algorithm.hpp>
#include <boost/serialization/string.hpp>
#include <boost/serialization/vector.hpp>
#include <sstream>

#include "common/base/archive.h"

namespace mpitrace {

template <class Archive>
void serialize(Archive& archive, Encoding& encoding, unsigned /*version*/) {
  transfer(archive, encoding.formats, encoding.gamma, encoding.exr_type, encoding.exr_compression,
           encoding.channels, encoding.bits, encoding.dpi);
}

template <class Archive>
void serialize(Archive& archive, Batch& batch, unsigned /*version*/) {
  transfer(archive, batch.id, batch.first_view, batch.is_last, batch.strips, batch.encoding,
           batch.isa, batch.threads, batch.sharing, batch.timeline, batch.ranks,
           batch.master_renders);
}

template <class Archive>
void serialize(Archive& archive, Chunk& chunk, unsigned /*version*/) {
  transfer(archive, chunk.rows, chunk.bytes, chunk.checksum);
}

template <class Archive>
void serialize(Archive& archive, Strip& strip, unsigned /*version*/) {
  transfer(archive, strip.rows, strip.chunks);
}

template <class Archive>
void serialize(Archive& archive, PixelRows& pixels, unsigned /*version*/) {
  transfer(archive, pixels.width, pixels.rows, pixels.values, pixels.left, pixels.channels);
}

template <class Archive>
void serialize(Archive& archive, Ready& ready, unsigned /*version*/) {
  RankConfig& config = ready.config;
  transfer(archive, config.host, config.threads, config.isa, config.shares_scene,
           config.bound_cores, ready.build_s);
}

template <class Archive>
void serialize(Archive& archive, StripPart& part, unsigned /*version*/) {
  transfer(archive, part.batch, part.attempt, part.pixels, part.work.by_rank, part.work.events);
}

template <class Archive>
void serialize(Archive& archive, FinishedStrip& finished, unsigned /*version*/) {
  transfer(archive, finished.batch, finished.strip, finished.work.by_rank, finished.work.events);
}

template <class Archive>
void serialize(Archive& archive, Failure& failure, unsigned /*version*/) {
  transfer(archive, failure.status, failure.message);
}

namespace {

using boost::archive::binary_iarchive;
using boost::archive::binary_oarchive;

// Messages go without an archive header, since all ranks run the same program.
constexpr unsigned kBare = boost::archive::no_header | boost::archive::no_codecvt;

}  // namespace

// A message is one byte for its type, then its content. Trivially copyable content goes as raw
// bytes, since setting up an archive would be most of the master's work for a block.
std::string pack(const Message& message) {
  std::string bytes(1, static_cast<char>(message.index()));
  std::visit(
      [&]<class Content>(const Content& content) {
        if constexpr (std::is_trivially_copyable_v<Content>) {
          if (!std::is_empty_v<Content>)
            bytes.append(reinterpret_cast<const char*>(&content), sizeof content);
        } else {
          std::stringbuf sink(bytes, std::ios::out | std::ios::ate);
          binary_oarchive archive(sink, kBare);
          transfer(archive, content);
          bytes = std::move(sink).str();
        }
      },
      message);
  return bytes;
}

Message unpack(std::string_view bytes) {
  constexpr std::size_t kTypeCount = std::variant_size_v<Message>;
  const auto index = static_cast<std::uint8_t>(bytes.at(0));
  if (index >= kTypeCount) throw std::runtime_error("a message of an unknown type arrived");
  bytes.remove_prefix(1);
  Message message;
  boost::mp11::mp_with_index<kTypeCount>(index, [&](auto type) {
    auto& content = message.template emplace<type()>();
    if constexpr (std::is_trivially_copyable_v<std::remove_reference_t<decltype(content)>>) {
      bytes.copy(reinterpret_cast<char*>(&content), sizeof content);
    } else {
      boost::iostreams::stream_buffer<boost::iostreams::array_source> source(bytes.data(),
                                                                             bytes.size());
      binary_iarchive archive(source, kBare);
      transfer(archive, content);
    }
  });
  return message;
}

}  // namespace mpitrace
