#include "formula/reference/test_inputs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "formula/reference/accuracy.hpp"
#include "formula/reference/evaluate.hpp"
#include "formula/reference/gain.hpp"
#include "formula/reference/sketch.h"
#include "formula/reference/tolerance.hpp"

namespace volute {
namespace {

/// The exponents of the scales that a type of input allows, and how many bits it has.
struct ScaleRange {
  int lowest;
  int highest;
  int bits;
};

ScaleRange scales_for(ScalarType in, ScalarType out, Precision precision) {
  const int most_bits = format_of(precision).digits;
  if (const std::optional<IntegerRange> range = range_of(in)) {
    const int highest = exponent_of(Real(range->highest));
    return {2, highest, std::min(highest + 1, most_bits)};
  }
  const int bits = std::min(info_of(in).stored_format.digits, most_bits);
  // These are all normal numbers in f16.
  if (in == ScalarType::F16) return {-4, range_of(out) ? 15 : 0, bits};
  return {-24, range_of(out) ? 40 : 0, bits};
}

/// Whether the results are finite, and within what the output can hold.
bool fit(const std::vector<Real>& y, ScalarType out, Precision precision) {
  constexpr int room = 2, room_on_the_way = 16;
  const Real size = norm(y);
  if (!is_finite(size) || exponent_of(size) > format_of(precision).max_exponent - room_on_the_way)
    return false;
  if (const std::optional<IntegerRange> range = range_of(out))
    return 2 * size <= range->highest * sqrt(Real(count_of(y)));
  return std::ranges::all_of(y, [&](const Real& each) {
    return exponent_of(each) < info_of(out).stored_format.max_exponent - room;
  });
}

}  // namespace

TestInputs::TestInputs(const Specification& specification, Precision precision) {
  const DataLayout& layout = specification.layout;
  const Formula formula = specification.matrix();
  if (layout.shift) {
    scale = std::ldexp(1.0, fraction_bits_of(precision) - layout.shift->missing_bits());
    step = 1;
    return;
  }
  if (!layout.in_type && !layout.out_type && !formula.shape().has_map) {
    scale = input_scale(specification, format_of(precision));
    return;
  }
  const ScalarType in = layout.in_type.value_or(precision),
                   out = layout.out_type.value_or(precision);
  const ScaleRange scales = scales_for(in, out, precision);
  const Domain domain = formula.shape().input;
  const auto results_at = [&](int exponent) {
    scale = std::ldexp(1.0, exponent);
    step = std::max(std::ldexp(scale, 1 - scales.bits), range_of(in) ? 1.0 : 0.0);
    // A short formula needs several draws to show a value that it lacks.
    constexpr Size fewest_reals = 256;
    const Size reals = formula.cols() * parts_of(domain);
    std::vector<Real> all;
    for (Size seed = 0; seed * reals < fewest_reals; ++seed) {
      std::vector<Real> x = random_reals(reals, seed);
      for (Real& value : x) value = (*this)(static_cast<double>(value));
      const std::vector<Real> y = evaluate_reals(formula, domain, x);
      all.insert(all.end(), y.begin(), y.end());
    }
    return all;
  };
  positive = in == ScalarType::U8 ||
             (formula.shape().has_map && !is_finite(norm(results_at(std::max(scales.lowest, 0)))));
  // The largest scale that fits, by bisection.
  int low = scales.lowest, high = scales.highest;
  for (int next = high; low < high; next = (low + high + 1) >> 1) {
    if (fit(results_at(next), out, precision)) {
      low = next;
    } else {
      high = next - 1;
    }
  }
  scale = std::ldexp(1.0, low);
  step = std::max(std::ldexp(scale, 1 - scales.bits), range_of(in) ? 1.0 : 0.0);
}

double TestInputs::operator()(double draw) const {
  return volute_sketch_value(draw, scale, step, positive ? 1 : 0);
}

std::vector<Real> as_stored(std::vector<Real> results, const DataLayout& layout,
                            Precision precision) {
  if (const std::optional<IntegerRange> range = range_of(layout.out_type.value_or(precision))) {
    const int shift = layout.shift.value_or(Shift()).bits;
    for (Real& each : results)
      each = std::clamp<Real>(ldexp(each, -shift), range->lowest, range->highest);
  }
  return results;
}

std::vector<std::vector<Real>> extreme_inputs(const Specification& specification,
                                              Precision precision, std::uint64_t seed) {
  constexpr Size most_entries = Size{1} << 15, fewest_rows = 2;
  const Formula formula = specification.matrix();
  const Size rows = formula.rows() * parts_of(formula.shape().output),
             count = std::max(fewest_rows, most_entries / std::max(rows, formula.cols()) /
                                               specification.layout.transforms());
  std::vector<Size> chosen(rows);
  if (count < rows) {
    chosen = leading_rows(specification);
    chosen.resize(std::min(count_of(chosen), count / 2 + 1));
    for (const Real& draw : random_reals(count / 2, seed))
      chosen.push_back(static_cast<Size>(floor((draw + 1) / 2 * rows)));
  } else {
    std::iota(chosen.begin(), chosen.end(), 0);
  }
  const double lowest = -TestInputs(specification, precision).scale;
  std::vector<std::vector<Real>> inputs;
  for (const Size row : chosen) {
    const std::vector<int> signs = signs_of_row(formula, row);
    for (const int direction : {1, -1}) {
      std::vector<Real>& x = inputs.emplace_back();
      for (const int sign : signs) x.emplace_back(sign == direction ? -lowest - 1 : lowest);
    }
  }
  return inputs;
}

}  // namespace volute
