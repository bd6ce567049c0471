#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "formula/reference/accuracy.hpp"
#include "formula/reference/tolerance.hpp"
#include "runtime/toolchain/compiler.hpp"
#include "runtime/verify/host_array.hpp"

namespace volute {

struct Verdict {
  /// The L2 error and its tolerance, relative to the norm of the result. If the result cancels to
  /// less than the tolerance, they are relative to that.
  double error = 0;
  double bound = 0;
  /// Whether every call gave 0, and left its input and the gaps of its output as they were.
  bool well_behaved = true;
  /// The real of the results whose error is the largest multiple of its own tolerance, and that
  /// multiple.
  Size worst_output = 0;
  double excess = 0;

  [[nodiscard]] bool passed() const { return well_behaved && error <= bound && excess <= 1; }
};

enum class Reference { Fftw, FftwMpi, Evaluator };

/// The formula without its norm, on the interleaved reals of all inputs of a batch in a row.
using ExactTransform = std::function<std::vector<Real>(const std::vector<Real>&)>;

/// FFTW, if it offers the formula, its long double has digits to spare beside the precision, and
/// this program can load libraries.
Reference reference_for(const Formula& formula, Precision precision);

/// NAME, with the pointers in the order of its parameters.
using Call = std::function<int(const std::vector<void*>&)>;

/// Seeded inputs for a formula with their exact results, against which compiled code is held.
class Judge {
 public:
  /// Libraries differ in what an IRDFT in several dimensions makes of a spectrum of no real data.
  enum class Spectra { Any, Hermitian };

  Judge(const Specification& specification, Precision precision, Reference reference,
        std::uint64_t seed, Spectra spectra = Spectra::Any);
  /// For a reference that runs elsewhere. Without one, the evaluator is the reference.
  Judge(const Specification& specification, Precision precision, const ExactTransform& exact,
        std::uint64_t seed, Spectra spectra = Spectra::Any);

  /// Calls the function on arrays in each placement. An access beyond a guarded one ends the
  /// process. Code in fixed point is held to the error that it states.
  [[nodiscard]] Verdict operator()(const Call& function, const RoundingError& stated = {},
                                   const std::vector<Placement>& placements = {
                                       Placement::AfterGuard, Placement::BeforeGuard,
                                       Placement::Unaligned}) const;

  /// The L2 error of what another library leaves in these buffers, relative to the result.
  [[nodiscard]] double error_of(const std::function<void()>& run, CallBuffers& buffers) const;

  /// Contents for the input arrays that are exact in the precision.
  [[nodiscard]] const std::vector<Real>& input() const { return trials_.front().input; }

 private:
  struct Trial {
    std::vector<Real> input;
    /// The transforms of the batch in a row.
    std::vector<Real> results;
    Real size;
    /// In floating point.
    std::optional<Tolerance> tolerance{};
    /// Whether the input drives a result as far as it can go. Its errors are no sample of those on
    /// noise, so only each by itself is judged.
    bool is_extreme = false;
  };

  Trial trial_for(std::vector<Real> input, const Specification& specification,
                  const ExactTransform& exact) const;

  Arrays arrays_;
  Precision precision_;
  std::vector<Trial> trials_;
};

}  // namespace volute
