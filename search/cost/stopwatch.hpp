#pragma once

#include <map>

#include "runtime/toolchain/compiler.hpp"
#include "runtime/verify/judge.hpp"
#include "search/cost/meter.hpp"

namespace volute {

/// Compiles candidates, checks them, and times them as whole transforms.
class Stopwatch final : public Meter {
 public:
  /// Throws Unavailable if this machine cannot compile or run the code.
  Stopwatch(const Problem& problem, std::uint64_t seed, DagCache& dags);

  /// Times the candidates in alternation with the fastest so far and with the default, and scales
  /// their times by those two, so that readings of different calls compare even if the machine's
  /// speed drifts. The fastest alone would not do: it was probably lucky, and would hand its luck
  /// on.
  std::vector<Reading> read(std::span<const Candidate> candidates) override;
  std::vector<Reading> confirm(std::span<const Candidate> finalists, double seconds) override;
  [[nodiscard]] std::string compiler() const override { return compiler_.description(); }

 private:
  struct Runner {
    Callable function;
    Size work_bytes;
    double seconds;
  };

  /// Makes a runner of each candidate that has none, or says what is wrong with it.
  std::vector<Reading> prepare(std::span<const Candidate> candidates);
  [[nodiscard]] std::string fault_of(const Callable& function) const;
  /// Fills in the readings of those without a fault, scaled to the earlier times of the pacers.
  void time(std::span<const Candidate> candidates, std::vector<Reading>& readings,
            const std::vector<const Runner*>& pacers, double seconds);
  void keep_fastest();

  Problem problem_;
  DagCache& dags_;
  Compiler compiler_;
  Judge judge_;
  CallBuffers buffers_;
  /// By the fingerprint of their code.
  std::map<std::size_t, Runner> runners_;
  /// That of the first candidate, the default, which is always a finalist.
  std::optional<std::size_t> first_;
};

}  // namespace volute
