#include "search/cost/regression.hpp"

#include <algorithm>
#include <cmath>

namespace volute {
namespace {

/// Changing a weight by a factor of e must make up for one observation's error of this size.
constexpr double stiffness = 0.15;
constexpr int reweightings = 30;
constexpr int sweeps_per_round = 10;
/// The most that the logarithm of a weight moves in one step, because the slopes hold only nearby.
constexpr double longest_step = 0.05;

/// One observation against the mean of its series, which removes the series' unit.
struct Residual {
  /// The logarithm of the predicted over the measured cost.
  double error;
  /// Its slope by the logarithm of each weight, which is that feature's share of the prediction.
  std::vector<double> slopes;
};

void add_residuals(const Series& series, const Profile& profile, std::vector<Residual>& all) {
  const std::size_t first = all.size();
  for (const auto& [workload, cost] : series) {
    const double cycles = predicted_cycles(workload, profile);
    if (!(cycles > 0 && cost > 0)) continue;
    Residual& residual = all.emplace_back(Residual{std::log(cycles / cost), {}});
    for (std::size_t j = 0; j < profile.size(); ++j)
      residual.slopes.push_back(profile[j] * workload.*all_features()[j].count / cycles);
  }
  const std::span<Residual> own = std::span(all).subspan(first);
  const auto centre = [&](auto part) {
    double mean = 0;
    for (Residual& each : own) mean += part(each) / static_cast<double>(own.size());
    for (Residual& each : own) part(each) -= mean;
  };
  centre([](Residual& each) -> double& { return each.error; });
  for (std::size_t j = 0; j < profile.size(); ++j)
    centre([j](Residual& each) -> double& { return each.slopes[j]; });
}

std::vector<Residual> residuals_of(const std::vector<Series>& all, const Profile& profile) {
  std::vector<Residual> residuals;
  for (const Series& series : all) add_residuals(series, profile, residuals);
  return residuals;
}

double squared_errors(const Series& series, const Profile& profile) {
  std::vector<Residual> residuals;
  add_residuals(series, profile, residuals);
  double squares = 0;
  for (const Residual& each : residuals) squares += each.error * each.error;
  return squares;
}

}  // namespace

// Gauss-Newton on the logarithms of the weights, with each round solved one weight at a time.
Profile fit(const std::vector<Series>& all, const Profile& prior) {
  Profile weights = prior;
  for (int round = 0; round < reweightings; ++round) {
    std::vector<Residual> residuals = residuals_of(all, weights);
    for (std::size_t step = 0; step < sweeps_per_round * weights.size(); ++step) {
      const std::size_t j = step % weights.size();
      if (prior[j] == 0) continue;
      double curvature = stiffness * stiffness, slope = curvature * std::log(weights[j] / prior[j]);
      for (const Residual& each : residuals) {
        curvature += each.slopes[j] * each.slopes[j];
        slope += each.slopes[j] * each.error;
      }
      const double change = std::clamp(-slope / curvature, -longest_step, longest_step);
      weights[j] *= std::exp(change);
      for (Residual& each : residuals) each.error += change * each.slopes[j];
    }
  }
  return weights;
}

Size count_ratios(const std::vector<Series>& all) {
  Size ratios = 0;
  for (const Series& series : all) ratios += std::max<Size>(count_of(series) - 1, 0);
  return ratios;
}

std::vector<Profile> held_out_fits(const std::vector<Series>& all, const Profile& prior) {
  std::vector<Profile> fits;
  for (Size held = 0; held < count_of(all); ++held) {
    std::vector<Series> others = all;
    others.erase(others.begin() + held);
    fits.push_back(fit(others, prior));
  }
  return fits;
}

Accuracy accuracy_of(const std::vector<Series>& all, const std::vector<Profile>& profiles) {
  constexpr double noise = 1.03;
  double squares = 0, pairs = 0, ordered = 0, losses = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    squares += squared_errors(all[i], profiles[i]);
    // The prediction and the cost.
    std::vector<std::pair<double, double>> points;
    for (const auto& [workload, cost] : all[i])
      points.emplace_back(predicted_cycles(workload, profiles[i]), cost);
    double loss = 1;
    for (const auto& [predicted, cost] : points) {
      for (const auto& [other_predicted, other_cost] : points) {
        if (other_cost <= noise * cost) continue;
        ++pairs;
        if (other_predicted > predicted) ++ordered;
      }
      loss = std::max(loss, std::ranges::min(points).second / cost);
    }
    losses += std::log(loss);
  }
  return {std::sqrt(squares / static_cast<double>(std::max<Size>(count_ratios(all), 1))),
          pairs > 0 ? ordered / pairs : 1, std::expm1(losses / static_cast<double>(all.size()))};
}

}  // namespace volute
