// What the tests of code in fixed point share.
#pragma once

#include <vector>

#include "runtime/verify/judge.hpp"
#include "tests/support/random.hpp"

namespace volute::test {

/// A named transform or any other formula, with a layout, a norm and a ruletree, in q15 or q31.
/// Its options name no instruction set.
struct FixedPointCase {
  Formula formula;
  Options options;

  static FixedPointCase draw(Random& random);
  [[nodiscard]] Generated generate_for(const std::string& isa) const;
};

/// The output of a call, as the integers that it holds.
std::vector<Real> output_for(const Generated& generated, const Call& call,
                             const std::vector<Real>& input);

/// Seeded integers from all of the range, for the input arrays.
std::vector<Real> full_scale_noise(const Generated& generated);

}  // namespace volute::test
