// Compiles generated code, and holds it against FFTW: for its result, and for its speed.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "driver/generate.hpp"
#include "runtime/loader.hpp"
#include "runtime/verify/judge.hpp"

namespace volute {

struct Verification {
  Verdict verdict;
  /// The reference evaluator judges the formulas that FFTW does not offer.
  Reference reference;
  /// For CUDA code: the GPU, which is empty if the shim stood in for one, and the batch.
  std::string gpu{};
  Size batch = 0;
  Route route = Route::Compiler;
  /// For MPI: how many ranks ran it, and what they found wrong with its conduct.
  Size ranks = 0;
  std::string fault{};
};

/// What is timed in the same rounds.
enum class Entrant {
  Work,        ///< the code, through NAME_work
  Plain,       ///< the code, through NAME
  Compiled,    ///< the C of the same ruletree, beside machine code
  OneThread,   ///< the same transform, generated for one thread
  Untimed,     ///< the same transform, generated without the search
  Floats,      ///< the same transform in f32, beside one in fixed point
  Scalar,      ///< the same transform in scalar code, beside one for WebAssembly
  Factors,     ///< the code for each factor of a product in turn
  Transforms,  ///< the same without the diagonals, if all other factors are transforms
  Fftw,        ///< for a product, in place of the factors that it offers
  Mkl,
  Ipp,
};

struct Benchmark {
  Verification verification;
  /// Nothing is timed unless the code has passed.
  std::map<Entrant, double> seconds;
  /// What FFTW ran: the formula itself, or a transform of like cost.
  std::optional<Formula> peer;
  /// Which code MKL and IPP ran, in their own words.
  std::map<Entrant, std::string> code_paths;
  /// Those of them that gave another result than the code, and so were not timed.
  std::vector<Entrant> disagreeing;
};

/// What code in fixed point is held to.
RoundingError stated_error(const Generated& generated);

/// That of FFTW, beside code of this precision.
Precision peer_precision(Precision precision);

class Checker {
 public:
  enum class Purpose { Verify, Bench };

  /// Throws Unavailable at once if this machine lacks anything that the checks of such code need.
  Checker(const Formula& formula, const Options& options, Purpose purpose);

  [[nodiscard]] Verification verify(const Generated& generated) const;
  [[nodiscard]] Benchmark bench(const Generated& generated,
                                const std::map<Entrant, Generated>& alternatives = {},
                                const std::vector<Generated>& factors = {},
                                Placement placement = Placement::Aligned) const;

 private:
  [[nodiscard]] Callable compile(const Generated& generated) const {
    return loader_.load(generated.function());
  }

  Loader loader_;
  Reference reference_;
  std::uint64_t seed_;
};

/// The customary figure for a transform: 5·n·log2 n if it is complex, and half of that if it is
/// real. For any other formula, the operations that its code executes.
double nominal_operations(const Generated& generated);

}  // namespace volute
