#pragma once

#include <string>
#include <string_view>

#include "common/protocol/messages.h"

namespace mpitrace {

// These turn a message into the bytes that the mailbox carries, and back.
std::string pack(const Message& message);
Message unpack(std::string_view bytes);

}  // namespace mpitrace
