#pragma once

#include <string_view>

#include "common/formats/diagnostics.h"
#include "common/math/vec3.h"

// A token's value. Each throws SyntaxError if the token is empty or wrong, calling it `what`.
namespace mpitrace {

[[noreturn]] void throw_expected(SourceSpan token, std::string_view what, std::string_view form);

double number_field(SourceSpan token, std::string_view what);
double non_negative_field(SourceSpan token, std::string_view what);

// A count above the largest int gives that int, for the caller's own limit to refuse.
int integer_field(SourceSpan token, std::string_view what, int least);
int integer_field(SourceSpan token, std::string_view what, int least, int most);

// One token of the form x,y,z.
Vec3 triple_field(SourceSpan token, std::string_view what);

// Whether the token starts as a number does, however it goes on.
bool looks_numeric(SourceSpan token);

// From 0 to 180.
double angle_field(SourceSpan field, std::string_view what);

}  // namespace mpitrace
