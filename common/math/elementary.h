#pragma once

// Elementary functions that give the same bits on every processor, within one unit in the last
// place. The C library picks its code by the processor, so nothing that decides a pixel may call
// its functions. Square roots and rounding are exact everywhere, and may come from <cmath>.
namespace mpitrace::portable {

double sin(double angle);
double cos(double angle);
double tan(double angle);
double atan2(double y, double x);
double pow(double base, double exponent);

}  // namespace mpitrace::portable
