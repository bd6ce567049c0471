// The blocks of signal chains that are written with other formulas or with computed entries.
#pragma once

#include <mutex>
#include <optional>
#include <string_view>

#include "formula/spl/formula.hpp"

namespace volute {

/// Moves the first value of each dimension to its middle, as NumPy's fftshift does; or back.
Formula fft_shift(const std::vector<Size>& extents, bool inverse);

/// The most entries that a window, a chirp or a file lists.
constexpr Size max_listed_entries = Size{1} << 22;

/// The diagonal of a window, by its name. Only Kaiser's has a parameter. Throws BadInput for any
/// other name or number of parameters.
Formula window(std::string_view name, Size n, const std::optional<Scalar>& parameter);

/// The n entries exp(-2πi·(linear·j + quadratic·j²)) for j from `first` on.
ScalarList chirp_entries(Size first, Size n, const Real& linear, const Real& quadratic);

/// Since jk = (j² + k² - (k - j)²)/2, a CZT multiplies by one chirp, convolves with a second and
/// multiplies by a third. Entry d of the kernel is for k - j = d - (n - 1).
struct Chirps {
  ScalarList before;
  ScalarList kernel;
  ScalarList after;
};

/// They are computed when they are first asked for.
const Chirps& chirps_of(const Formula& czt);

struct spl::ChirpZ::Cache {
  std::once_flag filled;
  std::optional<Chirps> chirps;
};

}  // namespace volute
