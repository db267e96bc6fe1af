#pragma once

#include <streambuf>
#include <string>
#include <string_view>

#include "common/protocol/messages.h"
#include "common/scene/scene.h"

// Boost binary archives: all ranks must have the same byte order and word size.
namespace mpitrace {

void save_scene(const Scene& scene, std::streambuf& sink);
Scene load_scene(std::streambuf& source);

std::string pack(const Message& message);
Message unpack(std::string_view bytes);

}  // namespace mpitrace
