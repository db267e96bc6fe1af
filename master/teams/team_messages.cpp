#include "master/teams/team_messages.h"

#include <boost/serialization/map.hpp>
#include <boost/serialization/utility.hpp>

#include "common/protocol/wire_format.h"

namespace mpitrace {

template <class Archive>
void serialize(Archive& archive, SceneSummary& scene, unsigned /*version*/) {
  transfer(archive, scene.size, scene.window, scene.views, scene.settings, scene.encoding,
           scene.numbers_cameras, scene.inputs, scene.changed);
}

template <class Archive>
void serialize(Archive& archive, InputFile& file, unsigned /*version*/) {
  std::string path = file.path;
  transfer(archive, path, file.hash, file.is_frame);
  if constexpr (Archive::is_loading::value) file.path = path;
}

template <class Archive>
void serialize(Archive& archive, Deal& deal, unsigned /*version*/) {
  transfer(archive, deal.picture, deal.withdrawals, deal.is_taken_over, deal.previews,
           deal.scene.path, deal.scene.frame, deal.scene.is_trajectory_frame,
           deal.scene.frame_inputs, deal.scene.frame_guides, deal.frame);
}

template <class Archive>
void serialize(Archive& archive, RankRecord& rank, unsigned /*version*/) {
  transfer(archive, rank.config, rank.blocks, rank.reassigned_blocks, rank.stats, rank.build_s);
}

template <class Archive>
void serialize(Archive& archive, PictureRecord& picture, unsigned /*version*/) {
  transfer(archive, picture.scene, picture.frame, picture.file, picture.outcome, picture.start_s,
           picture.end_s, picture.phases, picture.checksum);
}

template <class Archive>
void serialize(Archive& archive, WorkRecord& work, unsigned /*version*/) {
  transfer(archive, work.inputs, work.fingerprint, work.settings, work.resumed_pixels, work.frame_s,
           work.writing_while_tracing_s, work.phases, work.ranks, work.pictures, work.intervals,
           work.events);
}

template <class Archive>
void serialize(Archive& archive, PictureReport& report, unsigned /*version*/) {
  transfer(archive, report.picture, report.outcome, report.failure, report.ends_job,
           report.remarks.diagnostics, report.remarks.failed, report.remarks.notes,
           report.resumed_checkpoint, report.work);
}

template <class Archive>
void serialize(Archive& archive, Claim& claim, unsigned /*version*/) {
  transfer(archive, claim.picture, claim.paths);
}

template <class Archive>
void serialize(Archive& archive, ClaimAnswer& answer, unsigned /*version*/) {
  transfer(archive, answer.picture, answer.refusal);
}

template <class Archive>
void serialize(Archive& archive, StopRequest& request, unsigned /*version*/) {
  transfer(archive, request.cause);
}

std::string pack_team_message(const TeamMessage& message) { return pack_variant(message); }

TeamMessage unpack_team_message(std::string_view bytes) {
  return unpack_variant<TeamMessage>(bytes);
}

}  // namespace mpitrace
