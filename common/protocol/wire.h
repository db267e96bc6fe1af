#pragma once

#include <streambuf>
#include <string>
#include <string_view>

#include "common/protocol/job.h"
#include "common/protocol/messages.h"

// Boost binary archives: all ranks must have the same byte order and word size.
namespace mpitrace {

void save_job(const Job& job, std::streambuf& sink);
Job load_job(std::streambuf& source);

std::string pack(const ToWorker& message);
std::string pack(const ToMaster& message);
ToWorker unpack_to_worker(std::string_view bytes);
ToMaster unpack_to_master(std::string_view bytes);

// Sixteen hexadecimal digits, which change with anything that decides a pixel.
std::string fingerprint(const Scene& scene);

}  // namespace mpitrace
