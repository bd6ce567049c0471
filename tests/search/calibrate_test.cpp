#include "search/cost/calibrate.hpp"

#include <cmath>
#include <random>

#include "formula/error.hpp"
#include "tests/support/catch.hpp"

namespace volute::test {
namespace {

/// Random workloads, whose costs follow `truth` but for a relative error of the size `noise`.
std::vector<Series> synthetic_timings(Size formulas, Size each, const Profile& truth,
                                      double noise) {
  std::mt19937_64 engine(1);
  const auto uniform = [&] { return static_cast<double>(engine() >> 11U) * 0x1p-52 - 1; };
  std::vector<Series> all(formulas, Series(each));
  for (Series& series : all) {
    for (auto& [workload, cost] : series) {
      for (std::size_t j = 0; j < truth.size(); ++j)
        workload.*all_features()[j].count = std::exp(3 * uniform()) / (truth[j] + 0.01);
      cost = predicted_cycles(workload, truth) * std::exp(noise * std::sqrt(3.0) * uniform());
    }
  }
  return all;
}

TEST_CASE("a calibration needs a timing for each weight, and a formula to check them on") {
  const Profile truth = built_in_profile();
  CHECK_THROWS_AS(calibration_from({}), Unavailable);
  CHECK_THROWS_AS(calibration_from(synthetic_timings(6, 1, truth, 0)), Unavailable);
  CHECK_THROWS_AS(calibration_from(synthetic_timings(40, 1, truth, 0)), Unavailable);
  CHECK_THROWS_AS(calibration_from(synthetic_timings(3, 4, truth, 0)), Unavailable);
  CHECK_THROWS_AS(calibration_from(synthetic_timings(1, 100, truth, 0)), Unavailable);
  CHECK(calibration_from(synthetic_timings(2, 20, truth, 0)).measurements == 40);
}

TEST_CASE("a calibration reports its error on timings that it did not fit") {
  // The built-in weights are right here, so a fit only learns the noise.
  const std::vector<Series> noisy = synthetic_timings(4, 10, built_in_profile(), 0.3);
  const Calibration overfitted = calibration_from(noisy);
  CHECK(accuracy_of(noisy, std::vector(noisy.size(), overfitted.profile)).error <
        overfitted.before.error);
  CHECK(overfitted.after.error > overfitted.before.error);

  Profile other = built_in_profile();
  for (std::size_t j = 0; j < other.size(); j += 2) other[j] *= 3;
  const Calibration learned = calibration_from(synthetic_timings(8, 20, other, 0.01));
  CHECK(learned.after.error < learned.before.error / 3);
  CHECK(learned.after.ordered_pairs > learned.before.ordered_pairs);
}

TEST_CASE("the accuracy of a model says how it ranks, and what its first choice loses") {
  // The predictions are in the order of the series, and the last two costs differ by noise.
  const Series series{
      {{.additions = 1}, 6}, {{.additions = 2}, 4}, {{.additions = 3}, 8.1}, {{.additions = 4}, 8}};
  const Accuracy accuracy = accuracy_of({series}, {built_in_profile()});
  CHECK(accuracy.ordered_pairs == 4.0 / 5);
  CHECK(std::abs(accuracy.regret - 0.5) < 1e-12);
}

}  // namespace
}  // namespace volute::test
