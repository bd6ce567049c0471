// Filters with constant taps: directly, and through the DFT.
#include <algorithm>

#include "formula/algebra.hpp"
#include "formula/constructors.hpp"
#include "formula/idioms.hpp"
#include "formula/transforms.hpp"
#include "rules/rule.hpp"

namespace volute::rules {
namespace {

/// Each output that wraps round is a piece of its own, so there can only be few.
constexpr Size most_cut_taps = 16;
/// The most taps other than zero that one kernel adds up.
constexpr Size most_sliding_taps = 64;

/// The numbers of the taps that are not zero.
std::vector<Size> places_of(const std::vector<Scalar>& taps) {
  std::vector<Size> places;
  for (Size j = 0; j < count_of(taps); ++j) {
    if (taps[j].value() != Complex(0)) places.push_back(j);
  }
  return places;
}

/// The m outputs of a filter for which all inputs are there: y[i] = Σ taps[j]·x[i + reach - j].
Formula without_wrapping(Size m, const std::vector<Scalar>& taps) {
  const std::vector<Size> places = places_of(taps);
  const Size t = count_of(places), reach = places.back(), length = m + reach;
  std::vector<Scalar> row;
  std::vector<Formula> windows;
  for (const Size j : places) {
    row.push_back(taps[j]);
    windows.push_back(take(m, length) * rotation(length, j - reach));
  }
  return tensor(matrix(1, t, row), identity(m)) * direct_sum(windows) *
         tensor(ones(t, 1), identity(length));
}

}  // namespace

// Window is the filter without wrapping, and Last and First take as many values as it reaches back.
// So the first outputs filter a short copy of both ends, and the others are one loop.
const Rule sliding{
    .name = "Sliding",
    .identity = "Circulant(n, h) = (Window * (Last (+) First) (+) Window) * (Ones(3, 1) (x) I(n))",
    .for_loops_only = true,
    .ways =
        [](const Formula& f) {
          const auto* node = f.as<spl::Circulant>();
          const std::vector<Size> places =
              node != nullptr ? places_of(node->taps) : std::vector<Size>();
          const bool fits = !places.empty() && count_of(places) <= most_sliding_taps &&
                            places.back() > 0 && 2 * places.back() <= f.rows();
          return std::vector<Way>(fits ? 1 : 0);
        },
    .apply =
        [](const Formula& f, const Way&) {
          const std::vector<Scalar>& taps = f.as<spl::Circulant>()->taps;
          const Size n = f.rows(), reach = places_of(taps).back();
          const Formula ends = direct_sum(take(reach, n) * rotation(n, reach), take(reach, n));
          return direct_sum(without_wrapping(reach, taps) * ends,
                            without_wrapping(n - reach, taps)) *
                 tensor(ones(3, 1), identity(n));
        }};

const Rule stencil{
    .name = "Stencil",
    .identity =
        "Circulant(n, h) = (Mat([h]) (x) I(n)) * (Rotate(n, 0) (+) Rotate(n, 1) (+) ...) * "
        "(Ones(t, 1) (x) I(n))",
    .for_loops_only = true,
    .ways =
        [](const Formula& f) {
          const auto* node = f.as<spl::Circulant>();
          return std::vector<Way>(node != nullptr && count_of(node->taps) <= most_cut_taps ? 1 : 0);
        },
    .apply =
        [](const Formula& f, const Way&) {
          const std::vector<Scalar>& taps = f.as<spl::Circulant>()->taps;
          const Size n = f.rows(), t = count_of(taps);
          std::vector<Formula> shifts;
          for (Size j = 0; j < t; ++j) shifts.push_back(rotation(n, j));
          return tensor(matrix(1, t, taps), identity(n)) * direct_sum(shifts) *
                 tensor(ones(t, 1), identity(n));
        }};

// Real taps make a real matrix, which gets zero imaginary parts on the way in and drops them again.
const Rule convolution{
    .name = "Convolution",
    .identity = "Circulant(n, h) = IDFT(n) * RowSums(1/n * DFT(n) * Pad(n, t) * Diag(h)) * DFT(n)",
    .for_loops_only = true,
    .ways = [](const Formula& f) -> std::vector<Way> {
      if (!f.is<spl::Circulant>()) return {};
      return one_way({dft(f.rows(), 1), dft(f.rows(), -1)});
    },
    .apply =
        [](const Formula& f, const Way& way) {
          const std::vector<Scalar>& taps = f.as<spl::Circulant>()->taps;
          const Size n = f.rows();
          const Formula spectrum = row_sums(
              scaled(Scalar(1) / Scalar(n), dft(n) * pad(n, count_of(taps)) * diagonal(taps)));
          const Formula cyclic = way.children[0] * spectrum * way.children[1];
          return f.linearity() == Linearity::ComplexMatrix ? cyclic : real_part_of(cyclic);
        }};

// Convolution has a ruletree for each direction. Here the child is a whole filter, so its middle
// stages become one, and real taps take real DFTs.
const Rule diagonalise{
    .name = "Diagonalise",
    .identity =
        "Circulant(n, h)^k = IDFT(n) * RowSums(1/n * RowSums(DFT(n) * Pad(n, t) * Diag(h))^k) * "
        "DFT(n)",
    .for_loops_only = true,
    .ways = [](const Formula& f) -> std::vector<Way> {
      const auto* repeated = f.as<spl::Power>();
      const auto* node = (repeated != nullptr ? repeated->operands[0] : f).as<spl::Circulant>();
      if (node == nullptr) return {};
      const Size n = f.rows();
      const bool real = f.linearity() == Linearity::RealMatrix;
      Formula sums = take(real ? bins_of(n) : n, n) * dft(n) * pad(n, count_of(node->taps)) *
                     diagonal(node->taps);
      if (repeated != nullptr) sums = power(row_sums(sums), repeated->exponent);
      const Formula spectrum = row_sums(scaled(Scalar(1) / Scalar(n), sums));
      return one_way({real ? transform(Family::Irdft, n) * spectrum * transform(Family::Rdft, n)
                           : dft(n, 1) * spectrum * dft(n)});
    },
    .apply =
        [](const Formula& f, const Way& way) {
          return f.linearity() == Linearity::RealMatrix ? interleaved(way.children[0])
                                                        : way.children[0];
        },
    .is_outdone = [](const Formula& f) { return collapsed(f).has_value(); }};

}  // namespace volute::rules
