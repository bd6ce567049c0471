// Seeded calls of FFTW's planners, for any library that has its interface.
#pragma once

#include <string>
#include <vector>

#include "runtime/toolchain/shared_library.hpp"
#include "tests/support/random.hpp"

namespace volute::test {

/// As fftw_iodim64.
struct IoDim {
  std::ptrdiff_t n, in, out;
};

struct FftwProblem {
  enum class Kind { Dft, R2c, C2r, R2r };
  enum class Planner { Basic, ByRank, Many, Guru, Guru64, Split, Split64 };
  /// Where a split side has its imaginary parts.
  enum class Parts { Apart, After, Before };

  Precision precision = Precision::F64;
  Kind kind = Kind::Dft;
  Planner planner = Planner::Basic;
  int sign = -1;
  unsigned flags = 0;
  bool in_place = false;
  Parts parts = Parts::Apart;
  std::vector<int> kinds{};
  /// With the strides that a guru planner takes.
  std::vector<IoDim> dims{};
  std::vector<IoDim> loops{};
  /// For plan_many, where they are not NULL.
  std::vector<int> in_embed{};
  std::vector<int> out_embed{};

  [[nodiscard]] bool is_split() const { return planner >= Planner::Split; }
  [[nodiscard]] bool is_complex(int side) const {
    return kind != Kind::R2r && kind != (side == 0 ? Kind::R2c : Kind::C2r);
  }
  [[nodiscard]] std::string text() const;
};

/// Any planner, rank, layout and kind, with up to about so many points. A few have no plan.
FftwProblem random_fftw_problem(Random& random, Size points);

SharedLibrary real_fftw(Precision precision);
SharedLibrary volute_fftw();

/// A fixed library also takes problems that FFTW has no plan for.
enum class Refusals { Same, MayBeFewer };

/// Plans the problem in both libraries, and gives the text of our plan if both have one. Checks
/// that both have or neither, that their results agree, and that ours writes nothing else.
std::string check_against_fftw(const FftwProblem& problem, const SharedLibrary& ours,
                               Random& random, Refusals refusals = Refusals::Same);

/// Checks that two programs have printed many numbers, and the same ones up to a relative error.
void check_same_numbers(const std::string& printed, const std::string& expected, double tolerance);

}  // namespace volute::test
