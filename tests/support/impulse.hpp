// A check of a complex DFT that any system can run, because it needs nothing but libm.
#pragma once

#include <string_view>

namespace volute::test {

/// C source that follows the header of a DFT with the name `f`. `is_right(out)` transforms an
/// impulse at the second place, and gives whether the roots of unity came out.
constexpr std::string_view impulse_check = R"(#include <math.h>
static double impulse[F_IN_LEN] = {0, 0, 1};
static int is_right(double *out) {
  for (int k = 0; k < F_OUT_LEN; ++k) out[k] = 9;
  if (f(impulse, out) != 0) return 0;
  for (int k = 0; k < F_OUT_LEN; k += 2) {
    const double angle = 6.283185307179586 * k / F_OUT_LEN;
    if (!(fabs(out[k] - cos(angle)) + fabs(out[k + 1] + sin(angle)) < 1e-13)) return 0;
  }
  return 1;
}
)";

}  // namespace volute::test
