#pragma once

#include <string_view>

#include "common/math/vec3.h"
#include "master/formats/diagnostics.h"

// A token's value. Each throws SyntaxError if the token is empty or wrong, calling it `what`.
namespace mpitrace {

[[noreturn]] void throw_expected(Place token, std::string_view what, std::string_view form);

double number_field(Place token, std::string_view what);
double non_negative_field(Place token, std::string_view what);

// A count above the largest int gives that int, for the caller's own limit to refuse.
int whole_field(Place token, std::string_view what, int least);
int whole_field(Place token, std::string_view what, int least, int most);

// One token of the form x,y,z.
Vec3 triple_field(Place token, std::string_view what);

// Whether the token starts as a number does, however it goes on.
bool looks_numeric(Place token);

// From 0 to 180.
double angle_field(Place field, std::string_view what);

}  // namespace mpitrace
