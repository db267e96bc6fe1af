#pragma once

#include "master/cli/options.h"
#include "master/output/manifest.h"
#include "master/report/work_record.h"

namespace mpitrace {

// Returns Manifest::request: the hash of all that decides a picture beside the scene's files.
std::string hash_request(const Options& options);

// Returns whether a manifest that does not fit into an attribute is worth a hidden file.
inline bool may_add_manifest_file(const Options& options) {
  return options.movie_frame || options.if_exists == IfExists::kResume;
}

// Under --resume, returns the manifest of the scene's one picture if that is finished. It hashes
// the scene's files, but does not parse them.
std::optional<Manifest> find_finished_still(const Options& options);

// Returns the record of a picture that is skipped on the strength of that manifest.
WorkRecord record_of_skipped(const Options& options, const Manifest& manifest, double now);

}  // namespace mpitrace
