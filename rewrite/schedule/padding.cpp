#include "rewrite/schedule/padding.hpp"

#include <algorithm>

#include "rewrite/schedule/requests.hpp"
#include "rewrite/schedule/shared_memory.hpp"

namespace volute {
namespace {

using Use = SharedBuffer::Use;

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

std::vector<Probe> probes_of(const Launch& launch, const SharedBuffer& buffer) {
  std::vector<Probe> probes;
  for (const Use& use : buffer.uses) {
    const std::vector<Warp> warps = sample_warps(launch, *use.task);
    const std::vector<const Transfer*> sample = sample_transfers(*use.transfers);
    for (const Warp& warp : warps) {
      for (const Transfer* transfer : sample) {
        Probe& probe = probes.emplace_back(Probe{.width = count_of(transfer->accesses)});
        probe.weight =
            static_cast<double>(ceil_div(use.task->slots(), Gpu::warp) * count_of(*use.transfers)) /
            static_cast<double>(warps.size() * sample.size());
        for (const std::vector<Size>& values : warp.lanes) {
          probe.units.push_back(values[launch.unit_variable()]);
          probe.places.push_back(transfer->index.evaluate(values));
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
Padding best_padding(const Launch& launch, const SharedBuffer& buffer, Size longest,
                     Precision precision) {
  const Size real = bytes_of(precision), element = buffer.element(),
             length = round_up(buffer.length(), element);
  const Size row = Gpu::banks * Gpu::word_bytes / real;
  std::vector<Size> periods{0};
  for (Size period = 32 * row; !buffer.is_callers() && period >= 4 * element; period /= 2) {
    if (period < length) periods.push_back(period);
  }
  const std::vector<Probe> probes = probes_of(launch, buffer);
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
  // No buffer grows by more than all of them together may, with a pair to spare for each slab.
  const Size room = Gpu::shared_bytes / bytes_of(precision) - 2 * count_of(launch.stages);
  for (auto& [id, buffer] : shared_buffers(launch)) {
    const Size element = buffer.element(), own = buffer.regions.front()->pitch;
    const auto [period, pitch] =
        best_padding(launch, buffer, own * room / launch.shared_length, precision);
    for (Region* region : buffer.regions) region->pitch = std::max(own, pitch);
    for (const Use& use : period > 0 ? buffer.uses : std::vector<Use>{}) {
      for (Transfer& transfer : *use.transfers)
        transfer.index += divide(transfer.index, period).quotient * element;
    }
  }
  lay_out_shared(launch);
}

}  // namespace volute
