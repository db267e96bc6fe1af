#pragma once

#include "common/formats/particles/frame.h"

namespace mpitrace {

using RowSink = std::function<void(RowValues rows)>;

// Reads the named columns of the frame, on several threads, and gives the rows to `sink` piece by
// piece and in order. `columns` must be some of columns_of(frame), from x, y and z on, and gets
// their ranges and labels. Returns how many records had no position. Throws InputError with the
// bare cause.
std::uint64_t read_rows(const std::filesystem::path& path, const Frame& frame, int threads,
                        Columns& columns, const RowSink& sink);

}  // namespace mpitrace
