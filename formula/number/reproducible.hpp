// Functions of doubles that give the same bits on every system, which those of a C library do not.
// Whatever decides about code uses these, so that a request gives the same code everywhere. They
// are right to a few units in the last place.
#pragma once

namespace volute::reproducible {

/// Exact for a power of two.
double log2(double x);

/// For a base above 0.
double pow(double base, double exponent);

double hypot(double a, double b);

}  // namespace volute::reproducible
