#include "common/math/elementary.h"

#include <sleef.h>

// SLEEF's "cinz" functions use no fused multiply-add, and choose no code at run time.
namespace mpitrace::portable {

double sin(double angle) { return Sleef_cinz_sind1_u10purec(angle); }
double cos(double angle) { return Sleef_cinz_cosd1_u10purec(angle); }
double tan(double angle) { return Sleef_cinz_tand1_u10purec(angle); }
double atan2(double y, double x) { return Sleef_cinz_atan2d1_u10purec(y, x); }
double log2(double x) { return Sleef_cinz_log2d1_u10purec(x); }
double pow(double base, double exponent) { return Sleef_cinz_powd1_u10purec(base, exponent); }

}  // namespace mpitrace::portable
