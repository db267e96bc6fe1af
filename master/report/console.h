#pragma once

#include <sys/ioctl.h>

#include <cstdio>
#include <string_view>

namespace mpitrace {

// A stream that is flushed at once, since a batch job's log is read while it runs. A stream that
// cannot be written is no reason to lose a render, so errors are ignored.
class Console {
 public:
  // A null stream discards all text.
  explicit Console(std::FILE* stream) : stream_(stream) {}

  void print(std::string_view text) const {
    if (stream_ == nullptr || text.empty()) return;
    std::fwrite(text.data(), 1, text.size(), stream_);
    std::fflush(stream_);
  }

  // Returns the terminal's width, or 0 if the stream is not a terminal. isatty() cannot tell, since
  // mpirun gives ranks a pseudo-terminal even when the output goes to a file.
  int columns() const {
    winsize size{};
    return stream_ != nullptr && ioctl(fileno(stream_), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
  }

 private:
  std::FILE* stream_;
};

}  // namespace mpitrace
