#include "formula/spl/blocks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formula/error.hpp"
#include "formula/number/elementary.hpp"
#include "formula/spl/constructors.hpp"

namespace volute {
namespace {

/// w[j] = Σ (-1)^k·a[k]·cos(2π·jk/n), with the a[k] in hundredths.
struct CosineWindow {
  std::string_view name;
  std::array<int, 3> hundredths;

  [[nodiscard]] Real at(Size j, Size n) const {
    Real sum;
    for (Size k = 0; k < count_of(hundredths); ++k)
      sum += (k % 2 == 0 ? 1 : -1) * hundredths.at(k) * root_of_unity(n, j * k).real();
    return sum / 100;
  }
};

constexpr std::array cosine_windows{CosineWindow{"hann", {50, 50}},
                                    CosineWindow{"hamming", {54, 46}},
                                    CosineWindow{"blackman", {42, 50, 8}}};

/// The modified Bessel function of order 0, at √square.
Real bessel_i0(const Real& square) {
  Real sum = 1, term = 1;
  for (Size k = 1; term > ldexp(sum, -Real::digits); ++k) sum += term *= square / (4 * k * k);
  return sum;
}

std::function<Real(Size)> window_function(std::string_view name, Size n,
                                          const std::optional<Scalar>& parameter) {
  constexpr int largest_beta = 700;
  const auto* cosines = std::ranges::find(cosine_windows, name, &CosineWindow::name);
  if (cosines == cosine_windows.end() && name != "sine" && name != "kaiser") {
    throw BadInput(fmt::format("unknown window '{:.60}'", name),
                   "the windows are hann, hamming, blackman, sine and kaiser");
  }
  if (parameter.has_value() != (name == "kaiser")) {
    throw BadInput(
        fmt::format("the {} window has too {} arguments", name, parameter ? "many" : "few"),
        fmt::format("write Window({}, n{})", name, parameter ? "" : ", beta"));
  }
  if (name == "sine") return [n](Size j) { return root_of_unity(4 * n, 2 * j + 1).imag(); };
  if (!parameter) return [n, cosines](Size j) { return cosines->at(j, n); };
  const Real beta = parameter->value().real(), square = beta * beta;
  if (parameter->is_complex() || abs(beta) > largest_beta) {
    throw BadInput(fmt::format("a Kaiser window cannot have the beta {:.60}", parameter->text()),
                   fmt::format("give a real number up to {}", largest_beta));
  }
  return [n, square, peak = bessel_i0(square)](Size j) {
    return bessel_i0(square * (4 * j * (n - j)) / (n * n)) / peak;
  };
}

}  // namespace

Formula fft_shift(const std::vector<Size>& extents, bool inverse) {
  if (extents.empty()) throw BadInput("a shift cannot have 0 dimensions", "give at least one size");
  std::vector<Formula> rotations;
  rotations.reserve(extents.size());
  for (const Size n : extents) rotations.push_back(rotation(n, (inverse ? -1 : 1) * (n / 2)));
  return tensor(rotations);
}

Formula window(std::string_view name, Size n, const std::optional<Scalar>& parameter) {
  if (n > max_listed_entries) {
    throw BadInput(fmt::format("a window of {} values is past the limit", n),
                   "a window may have at most 2^22; pass a longer one with Diag(real w[n])");
  }
  const std::function<Real(Size)> entry = window_function(name, n, parameter);
  std::vector<Scalar> entries;
  entries.reserve(n);
  // SciPy's windows of one point are 1.
  for (Size j = 0; j < n; ++j) entries.push_back(Scalar::of(n == 1 ? 1 : entry(j), false));
  return diagonal(ScalarList(std::move(entries))
                      .spelled(fmt::format("Window({}, {}{})", name, n,
                                           parameter ? ", " + parameter->text() : "")));
}

ScalarList chirp_entries(Size first, Size n, const Real& linear, const Real& quadratic) {
  std::vector<Scalar> entries;
  entries.reserve(n);
  const auto fraction = [](const Real& turns) { return turns - round(turns); };
  for (Size j = first; j < first + n; ++j)
    entries.push_back(Scalar::of(
        turned_by(-fraction(fraction(linear) * j) - fraction(fraction(quadratic) * (j * j))),
        true));
  return entries;
}

const Chirps& chirps_of(const Formula& czt) {
  const auto& node = *czt.as<spl::ChirpZ>();
  std::call_once(node.cache->filled, [&] {
    const Size n = czt.cols(), m = czt.rows();
    const Real half_step = node.step.value().real() / 2;
    node.cache->chirps = {chirp_entries(0, n, node.first.value().real(), half_step),
                          chirp_entries(1 - n, n + m - 1, 0, -half_step),
                          chirp_entries(0, m, 0, half_step)};
  });
  return node.cache->chirps.value();
}

}  // namespace volute
