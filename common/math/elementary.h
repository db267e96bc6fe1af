#pragma once

// Elementary functions that give the same bits on every processor. Their error is at most one unit
// in the last place. The C library picks its code by the processor, so nothing that decides a pixel
// may call its versions. std::sqrt(), std::floor() and the like are safe, since IEEE 754 fixes
// their results.
namespace mpitrace::portable {

double sin(double angle);
double cos(double angle);
double tan(double angle);
double atan2(double y, double x);
double log2(double x);
double pow(double base, double exponent);

}  // namespace mpitrace::portable
