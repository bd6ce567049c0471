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
  Dct5,
  Dct6,
  Dct7,
  Dct8,
  Dst5,
  Dst6,
  Dst7,
  Dst8,
};

/// As a formula spells it.
std::string_view name_of(Family family);

/// Whether it is a DCT or a DST of the types 5 to 8, whose periods are odd.
constexpr bool has_odd_type(Family family) { return family >= Family::Dct5; }
/// Whether it is a DCT or a DST of any type.
constexpr bool is_trigonometric(Family family) {
  return (family >= Family::Dct1 && family <= Family::Dst4) || has_odd_type(family);
}
/// The values at the two ends of one side of a transform.
struct Ends {
  bool first;
  bool last;
};

/// The inputs and the outputs of a DCT or a DST that lie on a line of its symmetry. Such a value
/// is its own mirror image, and so counts once where the others count twice.
constexpr Ends inputs_on_symmetry(Family family) {
  using enum Family;
  return {family == Dct1 || family == Dct3 || family == Dct5 || family == Dct7,
          family == Dct1 || family == Dst3 || family == Dct6 || family == Dst8};
}
constexpr Ends outputs_on_symmetry(Family family) {
  using enum Family;
  return {family == Dct1 || family == Dct2 || family == Dct5 || family == Dct6,
          family == Dct1 || family == Dst2 || family == Dct7 || family == Dst8};
}

constexpr bool is_real_dft(Family family) {
  return family == Family::Rdft || family == Family::Irdft;
}
/// What a transform in several dimensions does along all but the last.
constexpr Family leading_family(Family family) {
  return family == Family::Rdft ? Family::Dft : family == Family::Irdft ? Family::Idft : family;
}
constexpr bool is_halfcomplex(Family family) {
  return family == Family::R2hc || family == Family::Hc2r;
}
constexpr bool is_lapped(Family family) {
  return family == Family::Mdct || family == Family::Imdct;
}

}  // namespace volute
