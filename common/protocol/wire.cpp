#include "common/protocol/wire.h"

#include "common/protocol/wire_format.h"

namespace mpitrace {

template <class Archive>
void serialize(Archive& archive, ProbedFile& file, unsigned /*version*/) {
  transfer(archive, file.path, file.is_output, file.identity);
}

template <class Archive>
void serialize(Archive& archive, Probe& probe, unsigned /*version*/) {
  transfer(archive, probe.files);
}

template <class Archive>
void serialize(Archive& archive, ProbeResult& result, unsigned /*version*/) {
  transfer(archive, result.host, result.node, result.threads, result.available_bytes,
           result.unshared);
}

template <class Archive>
void serialize(Archive& archive, JoinTeam& team, unsigned /*version*/) {
  transfer(archive, team.work, team.leader, team.size, team.all_alone, team.ranks,
           team.leader_renders, team.master_s, team.tag, team.arguments);
}

template <class Archive>
void serialize(Archive& archive, JoinPacking& packing, unsigned /*version*/) {
  transfer(archive, packing.arguments, packing.part_file);
}

template <class Archive>
void serialize(Archive& archive, Batch& batch, unsigned /*version*/) {
  transfer(archive, batch.id, batch.writer, batch.source, batch.first_view, batch.strips,
           batch.encoding, batch.isa, batch.threads, batch.sharing, batch.timeline, batch.ranks,
           batch.writer_renders, batch.memory_bytes);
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
  transfer(archive, ready.batch, ready.config, ready.build_s);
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
void serialize(Archive& archive, BatchFailure& failed, unsigned /*version*/) {
  transfer(archive, failed.batch, failed.failure);
}

template <class Archive>
void serialize(Archive& archive, FinalReport& report, unsigned /*version*/) {
  transfer(archive, report.host, report.usage, report.relayed_blocks);
}

std::string pack(const Message& message) { return pack_variant(message); }

Message unpack(std::string_view bytes) { return unpack_variant<Message>(bytes); }

}  // namespace mpitrace
