#include "rewrite/padding.hpp"

#include <algorithm>

#include "rewrite/requests.hpp"
#include "rewrite/shared_memory.hpp"

namespace volute {
namespace {

using Use = SharedVector::Use;

/// A gap of one element after every `period` reals, if that is not 0, and the reals of a unit.
struct Padding {
  Size period;
  Size pitch;
};

/// A request before padding, in reals.
struct Probe {
  Size width;
  std::vector<Size> units;
  std::vector<Size> places;
  /// How many requests it stands for.
  double weight;
};

std::vector<Probe> probes_of(const Launch& launch, const SharedVector& vector) {
  std::vector<Probe> probes;
  for (const Use& use : vector.uses) {
    const std::vector<Warp> warps = sample_warps(launch, *use.task);
    const std::vector<const Access*> sample = sample_accesses(*use.accesses);
    for (const Warp& warp : warps) {
      for (const Access* access : sample) {
        Probe& probe = probes.emplace_back(Probe{.width = count_of(access->ports)});
        probe.weight =
            static_cast<double>(ceil_div(use.task->slots(), Gpu::warp) * count_of(*use.accesses)) /
            static_cast<double>(warps.size() * sample.size());
        for (const std::vector<Size>& values : warp.lanes) {
          probe.units.push_back(values[launch.unit_variable()]);
          probe.places.push_back(access->index.evaluate(values));
        }
      }
    }
  }
  return probes;
}

/// How far the requests are from having no conflicts, where a long queue counts for more than many
/// short ones. It gives up once that is past `limit`.
double conflicts_of(const std::vector<Probe>& probes, const Padding& padding, Size element,
                    Size real, double limit) {
  double total = 0;
  Request request;
  for (auto probe = probes.begin(); probe != probes.end() && total < limit; ++probe) {
    request.width = probe->width * real;
    request.addresses.clear();
    for (std::size_t lane = 0; lane < probe->places.size(); ++lane) {
      const Size place = probe->places[lane],
                 gaps = padding.period > 0 ? place / padding.period : 0;
      request.addresses.push_back((probe->units[lane] * padding.pitch + place + gaps * element) *
                                  real);
    }
    const Size least =
        ceil_div(count_of(request.addresses) * request.width, Gpu::banks * Gpu::word_bytes);
    const double ways = static_cast<double>(wavefronts_of(request)) / static_cast<double>(least);
    total += (ways > 2 ? 64 + probe->weight : probe->weight) * static_cast<double>(least) *
             (ways * ways - 1);
  }
  return total;
}

/// The padding with the fewest conflicts that lets a unit grow to no more than `longest` reals.
Padding best_padding(const Launch& launch, const SharedVector& vector, Size longest,
                     Precision precision) {
  const Size real = bytes_of(precision), element = vector.element(),
             length = round_up(vector.length(), element);
  const Size row = Gpu::banks * Gpu::word_bytes / real;
  std::vector<Size> periods{0};
  for (Size period = 32 * row; !vector.is_callers() && period >= 4 * element; period /= 2) {
    if (period < length) periods.push_back(period);
  }
  const std::vector<Probe> probes = probes_of(launch, vector);
  Padding best{0, length};
  double fewest = std::numeric_limits<double>::infinity();
  for (const Size period : periods) {
    const Size tight = length + (period > 0 ? (length - 1) / period * element : 0);
    for (Size pitch = tight;
         pitch < tight + (launch.units > 1 ? row : 1) && pitch <= std::max(longest, length);
         pitch += element) {
      const double conflicts = conflicts_of(probes, {period, pitch}, element, real, fewest);
      if (conflicts >= fewest) continue;
      fewest = conflicts;
      best = {period, pitch};
    }
  }
  return best;
}

}  // namespace

void pad_shared(Launch& launch, Precision precision) {
  // No vector grows by more than all of them together may, with a pair to spare for each buffer.
  const Size room = Gpu::shared_bytes / bytes_of(precision) - 2 * count_of(launch.stages);
  for (auto& [id, vector] : shared_vectors(launch)) {
    const Size element = vector.element(), own = vector.regions.front()->pitch;
    const auto [period, pitch] =
        best_padding(launch, vector, own * room / launch.shared_length, precision);
    for (Region* region : vector.regions) region->pitch = std::max(own, pitch);
    for (const Use& use : period > 0 ? vector.uses : std::vector<Use>{}) {
      for (Access& access : *use.accesses)
        access.index += divide(access.index, period).quotient * element;
    }
  }
  lay_out_shared(launch);
}

}  // namespace volute
