// The named transforms. docs/formulas.md defines them, and definitions.hpp does so as formulas.
#pragma once

#include <string_view>

namespace volute {

enum class Family {
  Dft,
  Idft,
  Rdft,
  Irdft,
  Dct1,
  Dct2,
  Dct3,
  Dct4,
  Dst1,
  Dst2,
  Dst3,
  Dst4,
  Dht,
  R2hc,
  Hc2r,
  Wht,
  Mdct,
  Imdct,
};

/// As a formula spells it.
std::string_view name_of(Family family);

/// Whether it is one of the four DCTs or the four DSTs.
constexpr bool is_trigonometric(Family family) {
  return family >= Family::Dct1 && family <= Family::Dst4;
}
constexpr bool is_real_dft(Family family) {
  return family == Family::Rdft || family == Family::Irdft;
}
constexpr bool is_halfcomplex(Family family) {
  return family == Family::R2hc || family == Family::Hc2r;
}
constexpr bool is_lapped(Family family) {
  return family == Family::Mdct || family == Family::Imdct;
}

}  // namespace volute
