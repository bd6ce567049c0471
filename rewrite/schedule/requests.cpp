#include "rewrite/schedule/requests.hpp"

#include <algorithm>
#include <array>

#include "machine/gpu.hpp"

namespace volute {
namespace {

/// The numbers of the stretches of so many bytes that hold the addresses, each once.
std::vector<Size> stretches_of(std::span<const Size> addresses, Size bytes) {
  std::vector<Size> numbers;
  numbers.reserve(addresses.size());
  for (const Size address : addresses) numbers.push_back(address / bytes);
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

Traffic sampled_traffic(const Launch& launch, const Task& task, const Region& region,
                        const std::vector<Transfer>& transfers, Precision precision) {
  Traffic traffic;
  const std::vector<Warp> warps = sample_warps(launch, task);
  const std::vector<const Transfer*> sample = sample_transfers(transfers);
  Size lanes = 0;
  for (const Warp& warp : warps) lanes += count_of(warp.lanes) * count_of(sample);
  for (const Warp& warp : warps) {
    for (const Transfer* transfer : sample) {
      const double stands_for =
          static_cast<double>(task.slots() * count_of(transfers)) / static_cast<double>(lanes);
      const Request request = request_of(launch, region, *transfer, warp, precision);
      const auto touched = [&](Size bytes) {
        return stands_for * static_cast<double>(stretches_of(request.addresses, bytes).size());
      };
      traffic.requests += stands_for;
      if (region.is_shared()) {
        traffic.wavefronts += stands_for * static_cast<double>(wavefronts_of(request));
      } else {
        traffic.used += touched(request.width) * static_cast<double>(request.width);
        traffic.moved += touched(Gpu::sector_bytes) * Gpu::sector_bytes;
        traffic.lines += touched(Gpu::line_bytes);
      }
    }
  }
  return traffic;
}

}  // namespace

Warp warp_of(const Launch& launch, const Task& task, Size block, Size number) {
  Warp warp;
  const Variable unit = launch.unit_variable();
  const Size end = std::min((number + 1) * Gpu::warp, task.slots());
  for (Size slot = number * Gpu::warp; slot < end; ++slot) {
    std::vector<Size>& values =
        warp.lanes.emplace_back(std::max(task.nest.free_variable(), unit + 1));
    Size rest = slot;
    for (auto thread_loop = task.thread_loops.rbegin(); thread_loop != task.thread_loops.rend();
         ++thread_loop) {
      values[thread_loop->variable] = rest % thread_loop->extent;
      rest /= thread_loop->extent;
    }
    rest = block * launch.units + values[unit];
    for (Variable digit = 0; digit < unit; ++digit) {
      values[digit] = rest % launch.digits[digit];
      rest /= launch.digits[digit];
    }
    warp.transforms.push_back(rest);
  }
  return warp;
}

std::vector<Warp> sample_warps(const Launch& launch, const Task& task) {
  const Size count = ceil_div(task.slots(), Gpu::warp);
  std::vector<Warp> warps{warp_of(launch, task, 0, 0)};
  if (count > 2) warps.push_back(warp_of(launch, task, 1, count / 2 - 1 + count % 2));
  if (count > 1) warps.push_back(warp_of(launch, task, 1, count - 1));
  return warps;
}

std::vector<const Transfer*> sample_transfers(const std::vector<Transfer>& transfers) {
  std::vector<const Transfer*> sample;
  if (!transfers.empty()) sample.push_back(&transfers.front());
  if (transfers.size() > 2) sample.push_back(&transfers[1]);
  if (transfers.size() > 1) sample.push_back(&transfers.back());
  return sample;
}

Request request_of(const Launch& launch, const Region& region, const Transfer& transfer,
                   const Warp& warp, Precision precision) {
  Request request{count_of(transfer.accesses) * bytes_of(precision), {}};
  for (std::size_t lane = 0; lane < warp.lanes.size(); ++lane) {
    const std::vector<Size>& values = warp.lanes[lane];
    const Size row = region.is_shared() ? values[launch.unit_variable()] : warp.transforms[lane];
    request.addresses.push_back(
        (region.offset + row * region.pitch + transfer.index.evaluate(values)) *
        bytes_of(precision));
  }
  return request;
}

// Wide accesses are served a part of the warp at a time, as many lanes as fill the banks. Lanes
// that want the same address share it.
Size wavefronts_of(const Request& request) {
  const Size at_once = Gpu::banks * Gpu::word_bytes / request.width;
  Size total = 0;
  for (std::span<const Size> rest = request.addresses; !rest.empty();) {
    const std::span<const Size> part = rest.first(std::min(at_once, count_of(rest)));
    std::array<Size, Gpu::banks> queues{};
    for (const Size element : stretches_of(part, request.width)) ++queues.at(element % at_once);
    total += *std::max_element(queues.begin(), queues.end());
    rest = rest.subspan(part.size());
  }
  return total;
}

Traffic& Traffic::operator+=(const Traffic& other) {
  requests += other.requests;
  used += other.used;
  moved += other.moved;
  lines += other.lines;
  wavefronts += other.wavefronts;
  return *this;
}

double Traffic::weight() const {
  // Short runs open the rows of a memory chip for little.
  constexpr double line_overhead = 16;
  return (moved + line_overhead * lines) / (1 + line_overhead / Gpu::line_bytes);
}

Traffic traffic_of(const Launch& launch, Precision precision, std::optional<Storage> storage) {
  Traffic traffic;
  const auto counts = [&](const Region& region) {
    return storage.value_or(region.storage) == region.storage;
  };
  for (const BlockStage& stage : launch.stages) {
    for (const Task& task : stage.tasks) {
      if (counts(stage.source))
        traffic += sampled_traffic(launch, task, stage.source, task.loads, precision);
      if (counts(stage.target))
        traffic += sampled_traffic(launch, task, stage.target, task.stores, precision);
    }
  }
  return traffic;
}

}  // namespace volute
