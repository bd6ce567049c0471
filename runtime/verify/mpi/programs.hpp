// The programs that run code for MPI, and FFTW-MPI beside it. Each is built when it is made, and
// starts its ranks anew for every call. Whole arrays pass through files in a temporary folder.
//
// Their C sources are in this folder, and follow a few definitions of the problem.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "codegen/c/emit_c.hpp"
#include "codegen/mpi/function.hpp"
#include "runtime/toolchain/mpi.hpp"

namespace volute {

/// Whether FFTW-MPI has a plan for the formula.
bool fftw_mpi_offers(const Formula& formula);

/// A built program. Its functions throw Unavailable if its ranks cannot start, or run out of
/// memory.
class RankProgram {
 public:
  /// Throws Unavailable if it needs FFTW-MPI, and that is not installed.
  RankProgram(Mpi mpi, const std::vector<File>& files, const std::vector<std::string>& flags,
              const std::vector<std::string>& fftw_libraries = {});

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_->path(); }
  [[nodiscard]] ProcessResult run(Size ranks, Size threads) const;

 private:
  Mpi mpi_;
  std::shared_ptr<TemporaryFolder> folder_ = std::make_shared<TemporaryFolder>();
};

/// A transform that FFTW-MPI offers, in long double.
class FftwMpiReference {
 public:
  FftwMpiReference(const Mpi& mpi, const Formula& formula);

  [[nodiscard]] std::vector<Real> operator()(const std::vector<Real>& x, Size ranks) const;

 private:
  Size output_reals_;
  RankProgram program_;
};

/// The function on whole arrays.
class GatheredFunction {
 public:
  GatheredFunction(const Mpi& mpi, const DistributedFunction& function, const Sources& sources);

  /// There is a pointer for each side. Gives what the ranks found wrong with the function's
  /// conduct, if anything.
  [[nodiscard]] std::optional<std::string> operator()(const std::vector<void*>& pointers,
                                                      Size ranks) const;

 private:
  std::vector<Size> side_bytes_;
  Size threads_;
  RankProgram program_;
};

struct RankTimes {
  double seconds;
  /// If it has the transform, or those of a convolution: the better of in place and out of place.
  std::optional<double> fftw_seconds;
};

RankTimes race_on_ranks(const Mpi& mpi, const DistributedFunction& function, const Sources& sources,
                        Size ranks);

}  // namespace volute
