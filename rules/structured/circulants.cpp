// Filters with constant taps: directly, and through the DFT.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "formula/error.hpp"
#include "formula/reference/evaluate.hpp"
#include "formula/spl/analysis/algebra.hpp"
#include "formula/spl/analysis/filters.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/idioms.hpp"
#include "formula/spl/transforms.hpp"
#include "formula/text/print.hpp"
#include "rules/dft/convolutions.hpp"
#include "rules/rule.hpp"

namespace volute::rules {
namespace {

/// Each shift cuts the loop where it wraps round, so only few of them are one pass.
constexpr Size most_cut_taps = 16;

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

/// A spectrum can be n times as large as its signal, and direct sums need no such room. So this
/// part of the factor 1/n comes ahead of the forward transform. It is a power of two, which is
/// exact, and is too far from one to be moved back.
Size headroom(Size n) {
  constexpr Size allowed_growth = Size{2} << Magnitudes::near_exponent;
  const auto rounded_up = static_cast<Size>(std::bit_ceil(static_cast<std::uint64_t>(n)));
  return n <= allowed_growth ? 1 : std::max(allowed_growth, rounded_up / allowed_growth);
}

/// The diagonal between the transforms, which has the rest of that factor.
Formula spectrum_of(const Formula& sums, Size n) {
  return row_sums(scaled(Scalar(headroom(n)) / Scalar(n), sums));
}

Formula with_headroom(const Formula& filter) {
  const Size n = filter.cols();
  return headroom(n) == 1 ? filter : filter * scaled(Scalar(1) / Scalar(headroom(n)), identity(n));
}

/// A circulant to some power, which may be 1.
struct RepeatedFilter {
  Formula base;
  Size exponent = 1;

  explicit RepeatedFilter(const Formula& f) : base(f) {
    if (const auto* node = f.as<spl::Power>()) {
      base = node->operands[0];
      exponent = node->exponent;
    }
  }

  [[nodiscard]] const std::vector<Scalar>& taps() const { return base.as<spl::Circulant>()->taps; }

  [[nodiscard]] bool needs_direct_sums() const {
    return volute::needs_direct_sums(taps(), exponent);
  }

  /// 1 if the spectrum of the power is safe, and else about the largest magnitude in the base's.
  [[nodiscard]] Real excess() const {
    // That magnitude lies between the two norms of the taps.
    Real least, most;
    for (const Scalar& tap : taps()) {
      least = hypot(least, abs(tap.value()));
      most += abs(tap.value());
    }
    const auto is_safe = [&](const Real& gain) {
      return Magnitudes(raised(gain, exponent)).is_safe();
    };
    if (is_safe(least) && is_safe(most)) return 1;
    constexpr Size samples_for_each_tap = 256;
    const Size t = count_of(taps()), n = std::min(base.rows(), samples_for_each_tap * t);
    Real peak;
    for (const Complex& bin :
         evaluate(dft(n) * pad(n, t) * diagonal(taps()), std::vector<Complex>(t, 1)))
      peak = std::max(peak, abs(bin));
    return is_safe(peak) ? 1 : peak;
  }

  /// The diagonal of the taps, divided by the excess.
  [[nodiscard]] Formula normalised_taps() const {
    const Real divisor = excess();
    std::vector<Scalar> entries = taps();
    for (Scalar& tap : entries) {
      if (divisor != 1) tap = Scalar::of(tap.value() / divisor, tap.is_complex());
    }
    return diagonal(entries);
  }

  /// Makes up for that division, by scalars that are each safe.
  [[nodiscard]] Formula with_excess(Formula normalised) const {
    // A larger factor leads from no double to another.
    constexpr int largest_exponent = 2100;
    Real gain = raised(excess(), exponent);
    if (!is_finite(gain) || exponent_of(gain) > largest_exponent) {
      throw BadInput(
          fmt::format("{} to the power {} has a gain that is too large for any precision",
                      brief(base), exponent),
          "scale the taps down");
    }
    if (exponent_of(gain) < -largest_exponent) gain = 0;
    const int step = (gain > 1 ? 1 : -1) * (Magnitudes::safe_exponent - 1);
    for (; !Magnitudes(gain).is_safe(); gain = ldexp(gain, -step))
      normalised = scaled(power(Scalar(2), Scalar(step)), normalised);
    return gain == 1 ? normalised : scaled(Scalar::of(gain, false), normalised);
  }
};

}  // namespace

// Valid is the filter without wrapping, and Last and First take as many values as it reaches back.
// So the first outputs filter a short copy of both ends, and the others are one loop.
extern const Rule sliding{
    .name = "Sliding",
    .identity = "Circulant(n, h) = (Valid * (Last (+) First) (+) Valid) * (Ones(3, 1) (x) I(n))",
    .where =
        "Valid gives the outputs of the filter h for which no input wraps round; "
        "Last and First take as many values from the two ends as h reaches back",
    .for_loops_only = true,
    .applications =
        [](const Formula& f) {
          const auto* node = f.as<spl::Circulant>();
          const std::vector<Size> places =
              node != nullptr ? places_of(node->taps) : std::vector<Size>();
          const bool fits = !places.empty() && count_of(places) <= most_direct_taps &&
                            places.back() > 0 && 2 * places.back() <= f.rows();
          return std::vector<RuleApplication>(fits ? 1 : 0);
        },
    .apply =
        [](const Formula& f, const RuleApplication&) {
          const std::vector<Scalar>& taps = f.as<spl::Circulant>()->taps;
          const Size n = f.rows(), reach = places_of(taps).back();
          const Formula ends = direct_sum(take(reach, n) * rotation(n, reach), take(reach, n));
          return direct_sum(without_wrapping(reach, taps) * ends,
                            without_wrapping(n - reach, taps)) *
                 tensor(ones(3, 1), identity(n));
        }};

extern const Rule stencil{
    .name = "Stencil",
    .identity =
        "Circulant(n, h) = (Mat([h]) (x) I(n)) * (Rotate(n, 0) (+) Rotate(n, 1) (+) ...) * "
        "(Ones(t, 1) (x) I(n))",
    .where = "t is the number of the taps h",
    .for_loops_only = true,
    .applications =
        [](const Formula& f) {
          const auto* node = f.as<spl::Circulant>();
          const bool fits = node != nullptr && count_of(places_of(node->taps)) <= most_direct_taps;
          return std::vector<RuleApplication>(fits ? 1 : 0);
        },
    .apply =
        [](const Formula& f, const RuleApplication&) {
          const std::vector<Scalar>& taps = f.as<spl::Circulant>()->taps;
          std::vector<Size> places = places_of(taps);
          if (places.empty()) places = {0};
          const Size n = f.rows(), t = count_of(places);
          std::vector<Scalar> row;
          std::vector<Formula> shifts;
          for (const Size j : places) {
            row.push_back(taps[j]);
            shifts.push_back(rotation(n, j));
          }
          return tensor(matrix(1, t, row), identity(n)) * direct_sum(shifts) *
                 tensor(ones(t, 1), identity(n));
        },
    .is_outdone =
        [](const Formula& f) {
          const std::vector<Scalar>& taps = f.as<spl::Circulant>()->taps;
          return count_of(places_of(taps)) > most_cut_taps &&
                 !(needs_direct_sums(taps) && sliding.applications(f).empty());
        }};

// Real taps make a real matrix, which gets zero imaginary parts on the way in and drops them again.
extern const Rule convolution{
    .name = "Convolution",
    .identity =
        "Circulant(n, h) = IDFT(n) * RowSums(s/n * DFT(n) * Pad(n, t) * Diag(h)) * DFT(n) * 1/s",
    .where = "t is the number of the taps h; s is a power of two",
    .for_loops_only = true,
    .applications = [](const Formula& f) -> std::vector<RuleApplication> {
      if (!f.is<spl::Circulant>()) return {};
      return one_application({dft(f.rows(), 1), dft(f.rows(), -1)});
    },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const RepeatedFilter filter(f);
          const Size n = f.rows();
          const Formula spectrum =
              spectrum_of(dft(n) * pad(n, count_of(filter.taps())) * filter.normalised_taps(), n);
          const Formula cyclic = application.children[0] * spectrum * application.children[1];
          return filter.with_excess(with_headroom(
              f.linearity() == Linearity::ComplexMatrix ? cyclic : real_part_of(cyclic)));
        },
    .is_outdone = [](const Formula& f) { return RepeatedFilter(f).needs_direct_sums(); }};

// Convolution has a ruletree for each direction. Here the child is a whole filter, so its middle
// stages become one, and real taps take real DFTs.
extern const Rule diagonalise{
    .name = "Diagonalise",
    .identity =
        "Circulant(n, h)^k = IDFT(n) * RowSums(s/n * RowSums(DFT(n) * Pad(n, t) * Diag(h))^k) * "
        "DFT(n) * 1/s",
    .where = "t is the number of the taps h; s is a power of two",
    .for_loops_only = true,
    .applications = [](const Formula& f) -> std::vector<RuleApplication> {
      const RepeatedFilter filter(f);
      if (!filter.base.is<spl::Circulant>()) return {};
      const Size n = f.rows();
      const bool real = f.linearity() == Linearity::RealMatrix;
      Formula sums = take(real ? bins_of(n) : n, n) * dft(n) * pad(n, count_of(filter.taps())) *
                     filter.normalised_taps();
      if (filter.exponent != 1) sums = power(row_sums(sums), filter.exponent);
      const Formula spectrum = spectrum_of(sums, n);
      return one_application(
          {real ? transform(Family::Irdft, n) * spectrum * transform(Family::Rdft, n)
                : dft(n, 1) * spectrum * dft(n)});
    },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Formula& filter = application.children[0];
          return RepeatedFilter(f).with_excess(
              with_headroom(f.linearity() == Linearity::RealMatrix ? interleaved(filter) : filter));
        },
    .is_outdone =
        [](const Formula& f) { return collapsed(f) || RepeatedFilter(f).needs_direct_sums(); }};

extern const Rule direct_fir{
    .name = "DirectFir",
    .identity =
        "FIR(n, h) = (Mat([h]) (x) I(m)) * VStack(Slice(n, t - 1, m), Slice(n, t - 2, m), ...)",
    .where = "t is the number of the taps h; m = n - t + 1",
    .applications =
        [](const Formula& f) {
          const auto* node = f.as<spl::Fir>();
          const bool fits = node != nullptr && count_of(places_of(node->taps)) <= most_direct_taps;
          return std::vector<RuleApplication>(fits ? 1 : 0);
        },
    .apply =
        [](const Formula& f, const RuleApplication&) {
          const std::vector<Scalar>& taps = f.as<spl::Fir>()->taps;
          std::vector<Size> places = places_of(taps);
          if (places.empty()) places = {0};
          std::vector<Scalar> row;
          std::vector<Formula> shifts;
          for (const Size j : places) {
            row.push_back(taps[j]);
            shifts.push_back(slice(f.cols(), count_of(taps) - 1 - j, f.rows()));
          }
          return tensor(matrix(1, count_of(row), row), identity(f.rows())) * direct_sum(shifts) *
                 tensor(ones(count_of(row), 1), identity(f.cols()));
        }};

// In fixed point, a filter through DFTs loses some 30 dB beside its direct sums.
extern const Rule tap_groups{
    .name = "TapGroups",
    .identity = "FIR(n, h) = FIR(n, h1) + FIR(n, h2) + ..., and so Circulant(n, h)",
    .where = "h1, h2, ... are h with all but some of its taps set to zero",
    .for_loops_only = true,
    .for_fixed_point_only = true,
    .applications = [](const Formula& f) -> std::vector<RuleApplication> {
      constexpr Size most_groups = 16;
      if (!f.is<spl::Fir>() && !f.is<spl::Circulant>()) return {};
      const std::vector<Scalar>& taps =
          f.is<spl::Fir>() ? f.as<spl::Fir>()->taps : f.as<spl::Circulant>()->taps;
      const std::vector<Size> places = places_of(taps);
      const Size count = ceil_div(count_of(places), most_direct_taps);
      if (count < 2 || count > most_groups) return {};
      std::vector groups(count, std::vector(taps.size(), Scalar(0)));
      for (Size i = 0; i < count_of(places); ++i)
        groups[i * count / count_of(places)][places[i]] = taps[places[i]];
      std::vector<Formula> filters;
      filters.reserve(count);
      for (const std::vector<Scalar>& group : groups)
        filters.push_back(f.is<spl::Fir>() ? fir(f.cols(), group) : circulant(f.cols(), group));
      return one_application(filters);
    },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Size count = count_of(application.children);
          return tensor(ones(1, count), identity(f.rows())) * direct_sum(application.children) *
                 tensor(ones(count, 1), identity(f.cols()));
        }};

// Overlap-save. The first t - 1 outputs of each circulant have wrapped round, and are dropped.
extern const Rule fir_in_blocks{
    .name = "OverlapSave",
    .identity =
        "FIR(n, h) = Take(n - t + 1, kb) * (I(k) (x) Slice(l, t - 1, b) * Circulant(l, h)) * B",
    .where =
        "t is the number of the taps h; B cuts the input into k blocks of l values, which start b "
        "= l - t + 1 apart",
    .for_loops_only = true,
    .applications =
        [](const Formula& f) {
          std::vector<RuleApplication> applications;
          const auto* node = f.as<spl::Fir>();
          if (node == nullptr) return applications;
          for (const Size length : block_lengths(f.rows(), count_of(node->taps)))
            applications.push_back({{length}, {circulant(length, node->taps)}});
          return applications;
        },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Size length = application.parameters[0], reach = f.cols() - f.rows();
          const auto [k, b] = blocks_for(f.rows(), reach + 1, length);
          const Formula filter = slice(length, reach, b) * application.children[0];
          if (k == 1) return filter * pad(length, f.cols());
          // A block reaches into the next, so it is the start of two neighbours side by side.
          const Size padded = (k + 1) * b;
          const Formula pairs = tensor(stride(2 * k, k), identity(b)) *
                                direct_sum(slice(padded, 0, k * b), slice(padded, b, k * b)) *
                                tensor(ones(2, 1), identity(padded)) * pad(padded, f.cols());
          return take(f.rows(), k * b) * tensor(identity(k), filter * take(length, 2 * b)) * pairs;
        },
    .is_outdone =
        [](const Formula& f) {
          return count_of(places_of(f.as<spl::Fir>()->taps)) <= most_cut_taps ||
                 needs_direct_sums(f.as<spl::Fir>()->taps);
        }};

}  // namespace volute::rules
