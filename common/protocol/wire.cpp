#include "common/protocol/wire.h"

#include <fmt/core.h>
#include <zlib.h>

#include <boost/archive/binary_iarchive.hpp>
#include <boost/archive/binary_oarchive.hpp>
#include <boost/iostreams/device/array.hpp>
#include <boost/iostreams/stream_buffer.hpp>
#include <boost/mp11/algorithm.hpp>
#include <boost/serialization/string.hpp>
#include <boost/serialization/vector.hpp>
#include <sstream>

#include "common/scene/serialization.h"

namespace mpitrace {

template <class Archive>
void serialize(Archive& archive, Encoding& encoding, unsigned /*version*/) {
  transfer(archive, encoding.formats, encoding.gamma, encoding.exr_type, encoding.exr_compression);
}

template <class Archive>
void serialize(Archive& archive, Job& job, unsigned /*version*/) {
  transfer(archive, job.scene, job.encoding, job.isa, job.threads);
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
  transfer(archive, pixels.width, pixels.rows, pixels.values);
}

template <class Archive>
void serialize(Archive& archive, Ready& ready, unsigned /*version*/) {
  Equipment& equipment = ready.equipment;
  transfer(archive, equipment.host, equipment.threads, equipment.isa, ready.build_s);
}

template <class Archive>
void serialize(Archive& archive, Rendered& rendered, unsigned /*version*/) {
  transfer(archive, rendered.rows, rendered.strips, rendered.pixels, rendered.effort);
}

template <class Archive>
void serialize(Archive& archive, Failure& failure, unsigned /*version*/) {
  transfer(archive, failure.status, failure.message);
}

namespace {

using boost::archive::binary_iarchive;
using boost::archive::binary_oarchive;

// The job's archive has a header, which shows that the ranks agree on the format. The rest need
// none.
constexpr unsigned kBare = boost::archive::no_header | boost::archive::no_codecvt;

template <class Message>
std::string pack_variant(const Message& message) {
  std::stringbuf sink;
  binary_oarchive archive(sink, kBare);
  archive << static_cast<std::uint8_t>(message.index());
  std::visit([&](const auto& content) { transfer(archive, content); }, message);
  return std::move(sink).str();
}

template <class Message>
Message unpack_variant(std::string_view bytes) {
  boost::iostreams::stream_buffer<boost::iostreams::array_source> source(bytes.data(),
                                                                         bytes.size());
  binary_iarchive archive(source, kBare);
  std::uint8_t index = 0;
  archive >> index;
  constexpr std::size_t kKinds = std::variant_size_v<Message>;
  if (index >= kKinds) throw std::runtime_error("a message of an unknown kind arrived");
  Message message;
  boost::mp11::mp_with_index<kKinds>(
      index, [&](auto kind) { transfer(archive, message.template emplace<kind()>()); });
  return message;
}

class ChecksumSink : public std::streambuf {
 public:
  std::string hex() const { return fmt::format("{:08x}{:08x}", crc_, adler_); }

 private:
  std::streamsize xsputn(const char* data, std::streamsize size) override {
    // zlib takes a null pointer, as an empty list gives, for a request to start again.
    if (size == 0) return 0;
    const auto* bytes = reinterpret_cast<const Bytef*>(data);
    crc_ = crc32_z(crc_, bytes, size);
    adler_ = adler32_z(adler_, bytes, size);
    return size;
  }

  uLong crc_ = 0;
  uLong adler_ = 1;
};

}  // namespace

void save_job(const Job& job, std::streambuf& sink) {
  binary_oarchive(sink, boost::archive::no_codecvt) << job;
}

Job load_job(std::streambuf& source) {
  Job job;
  binary_iarchive(source, boost::archive::no_codecvt) >> job;
  return job;
}

std::string pack(const ToWorker& message) { return pack_variant(message); }
std::string pack(const ToMaster& message) { return pack_variant(message); }
ToWorker unpack_to_worker(std::string_view bytes) { return unpack_variant<ToWorker>(bytes); }
ToMaster unpack_to_master(std::string_view bytes) { return unpack_variant<ToMaster>(bytes); }

std::string fingerprint(const Scene& scene) {
  ChecksumSink sink;
  binary_oarchive(sink, kBare) << scene;
  return sink.hex();
}

}  // namespace mpitrace
