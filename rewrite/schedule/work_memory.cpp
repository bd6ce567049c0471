#include "rewrite/schedule/work_memory.hpp"

#include <algorithm>
#include <map>

#include "machine/gpu.hpp"
#include "rewrite/sigma/lifetimes.hpp"

namespace volute {
namespace {

struct WorkBuffer {
  /// In launches.
  Lifetime lifetime;
  std::vector<Region*> regions{};
};

using WorkBuffers = std::map<BufferId, WorkBuffer>;

/// Gives the number of the launch after these steps. A buffer that comes into a repetition from
/// outside lives through all of it.
Size collect_work(std::vector<GridStep>& steps, Size number, WorkBuffers& buffers) {
  for (GridStep& step : steps) {
    if (auto* again = std::get_if<Relaunch>(&step.value)) {
      const Size first = number;
      number = collect_work(again->body, first, buffers);
      for (auto& [id, buffer] : buffers) {
        if (buffer.lifetime.first < first && buffer.lifetime.last >= first)
          buffer.lifetime.last = number - 1;
      }
      continue;
    }
    for (BlockStage& stage : std::get<Launch>(step.value).stages) {
      for (Region* region : {&stage.source, &stage.target}) {
        if (region->storage != Storage::Work) continue;
        WorkBuffer& buffer =
            buffers.try_emplace(region->buffer, WorkBuffer{{number, number}}).first->second;
        buffer.lifetime.last = number;
        buffer.regions.push_back(region);
      }
    }
    ++number;
  }
  return number;
}

}  // namespace

void assign_work(Grid& grid, Precision precision) {
  WorkBuffers buffers;
  collect_work(grid.steps, 0, buffers);
  std::vector<Lifetime> lifetimes;
  std::vector<WorkBuffer*> all;
  for (auto& [id, buffer] : buffers) {
    lifetimes.push_back(buffer.lifetime);
    all.push_back(&buffer);
  }
  const Size line = Gpu::line_bytes / bytes_of(precision);
  for (const std::vector<std::size_t>& tenants : share_slabs(lifetimes)) {
    Size length = 0;
    for (const std::size_t tenant : tenants) {
      for (Region* region : all[tenant]->regions) {
        length = std::max(length, region->pitch);
        region->offset = grid.work_length;
      }
    }
    grid.work_length += length > line ? round_up(length, line) : length;
  }
  for (const WorkBuffer* buffer : all) {
    for (Region* region : buffer->regions) region->pitch = grid.work_length;
  }
}

}  // namespace volute
