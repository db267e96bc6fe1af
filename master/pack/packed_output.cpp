#include "master/pack/packed_output.h"

namespace mpitrace {

PackedOutput::PackedOutput(const Lockstep& ranks, const std::string& part_file,
                           const std::string& name)
    : ranks_(ranks) {
  ranks.run([&] {
    own_ = DiskFile::open_existing(part_file, name);
    if (own_) return;
    throw InputError(fmt::format("rank {} on {} does not share the folder of {}, as packing needs",
                                 ranks.world.rank(), rank_host_name(), name));
  });
  if (SharedFile::is_available(ranks.world, part_file))
    shared_.emplace(ranks.world, part_file, name);
}

void PackedOutput::finish(bool is_whole) {
  if (shared_) shared_->close();
  // MPI_File_sync would hold up the heartbeats for as long as the disk takes.
  if (is_whole && !is_simulated()) ranks_.run([&] { own_.value().sync(true); });
}

}  // namespace mpitrace
