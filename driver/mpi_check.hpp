// Holds code for MPI against FFTW-MPI, on ranks that it starts.
#pragma once

#include <optional>
#include <vector>

#include "driver/check.hpp"
#include "runtime/verify/mpi/programs.hpp"

namespace volute {

constexpr Size default_ranks = 2, max_ranks = 1024;

class MpiChecker {
 public:
  /// Throws BadInput for a request that cannot be checked, and then Unavailable at once if this
  /// machine lacks anything that the check needs.
  MpiChecker(const Formula& formula, const Options& options);

  [[nodiscard]] Verification verify(const Generated& generated) const {
    return verify(generated, {ranks_}).front();
  }
  /// The same on each of these numbers of ranks. The first also runs the reference.
  [[nodiscard]] std::vector<Verification> verify(const Generated& generated,
                                                 const std::vector<Size>& ranks) const;
  [[nodiscard]] RankTimes bench(const Generated& generated) const;

 private:
  Size ranks_;
  Mpi mpi_;
  Reference reference_;
  std::optional<FftwMpiReference> fftw_mpi_;
  std::uint64_t seed_;
};

/// Throws BadInput as an MpiChecker would.
void check_mpi_check(const Formula& formula, const Options& options);

}  // namespace volute
