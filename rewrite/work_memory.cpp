#include "rewrite/work_memory.hpp"

#include <algorithm>
#include <map>

#include "machine/gpu.hpp"
#include "rewrite/lifetimes.hpp"

namespace volute {
namespace {

struct WorkVector {
  /// In launches.
  Lifetime lifetime;
  std::vector<Region*> regions{};
};

using WorkVectors = std::map<VectorId, WorkVector>;

/// Gives the number of the launch after these steps. A vector that comes into a repetition from
/// outside lives through all of it.
Size collect_work(std::vector<GridStep>& steps, Size number, WorkVectors& vectors) {
  for (GridStep& step : steps) {
    if (auto* again = std::get_if<Relaunch>(&step.value)) {
      const Size first = number;
      number = collect_work(again->body, first, vectors);
      for (auto& [id, vector] : vectors) {
        if (vector.lifetime.first < first && vector.lifetime.last >= first)
          vector.lifetime.last = number - 1;
      }
      continue;
    }
    for (BlockStage& stage : std::get<Launch>(step.value).stages) {
      for (Region* region : {&stage.source, &stage.target}) {
        if (region->storage != Storage::Work) continue;
        WorkVector& vector =
            vectors.try_emplace(region->vector, WorkVector{{number, number}}).first->second;
        vector.lifetime.last = number;
        vector.regions.push_back(region);
      }
    }
    ++number;
  }
  return number;
}

}  // namespace

void assign_work(Grid& grid, Precision precision) {
  WorkVectors vectors;
  collect_work(grid.steps, 0, vectors);
  std::vector<Lifetime> lifetimes;
  std::vector<WorkVector*> all;
  for (auto& [id, vector] : vectors) {
    lifetimes.push_back(vector.lifetime);
    all.push_back(&vector);
  }
  const Size line = Gpu::line_bytes / bytes_of(precision);
  for (const std::vector<std::size_t>& tenants : share_buffers(lifetimes)) {
    Size length = 0;
    for (const std::size_t tenant : tenants) {
      for (Region* region : all[tenant]->regions) {
        length = std::max(length, region->pitch);
        region->offset = grid.work_length;
      }
    }
    grid.work_length += length > line ? round_up(length, line) : length;
  }
  for (const WorkVector* vector : all) {
    for (Region* region : vector->regions) region->pitch = grid.work_length;
  }
}

}  // namespace volute
