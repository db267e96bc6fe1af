#pragma once

#include "common/formats/particles/scanners.h"

// Finds the columns of XYZ files that do not declare them: plain ones, and tables without a count,
// as spreadsheets, pandas, R and scanners write them.
namespace mpitrace {

void add_species(Frame& frame, int word, bool is_element);
void add_colour_fields(Frame& frame, int first_word, ColumnKind kind);

// Finds the columns from the first record. `names` are those on a line above it, if any.
void guess_xyz_columns(const std::vector<std::string_view>& words, bool may_start_with_number,
                       bool numbers_are_types, const std::vector<std::string>& names, Frame& frame);

// Returns whether the line names columns, x, y and z among them.
bool names_the_axes(std::string_view line);

// Returns whether the line could be a point of a table.
bool is_bare_record(std::string_view line);

// Scans a table, as a Scanner does. `title` is a line above it that names the axes, or is empty.
void scan_bare_columns(FileCursor& cursor, std::string title, Frame& frame);

}  // namespace mpitrace
