#pragma once

#include <map>

#include "runtime/loader.hpp"
#include "runtime/verify/judge.hpp"
#include "search/cost/meter.hpp"
#include "search/cost/track.hpp"

namespace volute {

/// Makes machine code of candidates, checks it, and times it as a whole transform. The finalists
/// take the problem's own route, which may be through the C compiler.
class Stopwatch final : public Meter {
 public:
  /// Throws Unavailable if this machine cannot make or run the code.
  Stopwatch(const Problem& problem, std::uint64_t seed, DagCache& dags);

  /// Times the candidates in alternation with the first that it has read, and scales their times by
  /// that pacer, so that readings of different calls compare even if the machine's speed drifts.
  /// The fastest would not do as a pacer: it was probably lucky, and would hand its luck on.
  std::vector<Reading> read(std::span<const Candidate> candidates) override;
  std::vector<Reading> confirm(std::span<const Candidate> finalists, double seconds) override;
  std::vector<Reading> confirm_as_delivered(std::span<const Candidate> finalists,
                                            double seconds) override;
  [[nodiscard]] double seconds_to_deliver(std::span<const Candidate> finalists) const override;
  [[nodiscard]] std::string compiler() const override { return final_loader_.description(); }

 private:
  struct Entrant {
    Runner runner;
    RoundingError error;
    double seconds = never;
    bool is_right = false;
  };
  /// By the fingerprint of their code.
  using Entrants = std::map<std::size_t, Entrant>;

  /// Makes an entrant of each candidate that has none, or says why it cannot.
  std::vector<Reading> prepare(std::span<const Candidate> candidates, const Loader& loader,
                               Entrants& entrants);
  [[nodiscard]] std::string fault_of(const Entrant& entrant, Route route) const;
  /// Drops the entrants that are wrong, and says why in their readings.
  void check(std::span<const Candidate> candidates, Route route, Entrants& entrants,
             std::vector<Reading>& readings) const;
  /// Fills in the readings of those that have an entrant, scaled to the earlier time of any pacer.
  /// Each is the geometric mean of a heat on every track.
  static void time(std::span<const Candidate> candidates, Entrants& entrants,
                   std::vector<Reading>& readings, const Entrant* pacer, std::span<Track> tracks,
                   double seconds);
  /// Checks them all, and then times them on every track.
  std::vector<Reading> race(std::span<const Candidate> finalists, const Loader& loader,
                            Entrants& entrants, double seconds);
  [[nodiscard]] double seconds_to_check() const;
  /// Whether leaders are checked as they come. Otherwise only the finalists are.
  [[nodiscard]] bool checks_early() const;
  void keep_fastest();

  Problem problem_;
  DagCache& dags_;
  Loader final_loader_;
  Loader loader_;
  Judge judge_;
  /// The first is for all candidates, and the others only for finalists.
  std::vector<Track> tracks_;
  Entrants entrants_;
  std::optional<Entrant> pacer_;
};

}  // namespace volute
