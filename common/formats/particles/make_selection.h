#pragma once

#include "common/formats/particles/frame.h"
#include "common/formats/particles/selection_text.h"

// These apply a selection's text to a file's columns, and throw InputError if it does not fit them.
namespace mpitrace {

// Returns the label that a value, as it was typed, has in the column.
Value label_in(const Column& column, std::string_view text);

// Returns the column that a comparison has on its right side, or nothing if that is a value.
std::optional<std::size_t> right_column(const WrittenTerm& term, const Column& left,
                                        const Columns& columns);

Selection make_selection(std::string_view text, const Columns& columns);

// Returns the particles that a picture is framed on. They are those of the selection, with its
// comparisons of real columns other than the position taken as true. Such a column, an energy say,
// selects other particles in each frame, and those must stay in the picture.
Selection framing_selection(std::string_view text, const Columns& columns);

}  // namespace mpitrace
