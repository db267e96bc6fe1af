#pragma once

#include <string_view>

#include "common/formats/diagnostics.h"
#include "common/math/vec3.h"

// These functions parse one token. They throw SyntaxError if it is empty or invalid, and the
// message calls it `what`.
namespace mpitrace {

[[noreturn]] void throw_expected(SourceSpan token, std::string_view what, std::string_view form);

double number_field(SourceSpan token, std::string_view what);
double non_negative_field(SourceSpan token, std::string_view what);

// A value above the largest int is clamped to it, for the caller's own limit to refuse.
int integer_field(SourceSpan token, std::string_view what, int least);
int integer_field(SourceSpan token, std::string_view what, int least, int most);

// Parses a token of the form x,y,z.
Vec3 triple_field(SourceSpan token, std::string_view what);

// Returns whether the token's first character can start a number. Never throws.
bool looks_numeric(SourceSpan token);

// Parses an angle from 0 to 180 degrees.
double angle_field(SourceSpan field, std::string_view what);

}  // namespace mpitrace
