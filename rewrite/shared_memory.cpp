#include "rewrite/shared_memory.hpp"

#include <algorithm>

#include <set>

namespace volute {
Size SharedVector::length() const {
  Size reach = 0;
  for (const Use& use : uses) {
    for (const Access& access : *use.accesses)
      reach = std::max(reach, access.index.highest() + count_of(access.ports));
  }
  return reach;
}

Size SharedVector::element() const {
  Size widest = 1;
  for (const Use& use : uses) {
    for (const Access& access : *use.accesses) widest = std::max(widest, count_of(access.ports));
  }
  return widest;
}

std::map<VectorId, SharedVector> shared_vectors(Launch& launch) {
  std::map<VectorId, SharedVector> vectors;
  Size time = 0;
  for (BlockStage& stage : launch.stages) {
    const bool holds =
        !stage.choices.has(Choice::Buffered) &&
        std::all_of(stage.tasks.begin(), stage.tasks.end(), std::mem_fn(&Task::loads_ahead));
    const auto add = [&](Region& region, std::vector<Access> Task::*side, Lifetime span) {
      if (!region.is_shared()) return;
      SharedVector& vector = vectors[region.vector];
      vector.regions.push_back(&region);
      for (Task& task : stage.tasks) vector.uses.push_back({&task, &(task.*side)});
      vector.lifetime = {
          region.vector == Program::input ? 0 : std::min(vector.lifetime.first, span.first),
          region.vector == Program::output ? 2 * count_of(launch.stages) : span.last};
    };
    add(stage.source, &Task::loads, {time, holds ? time : time + 1});
    add(stage.target, &Task::stores, {holds ? time + 1 : time, time + 1});
    time += 2;
  }
  return vectors;
}

std::optional<Size> lay_out_shared(Launch& launch) {
  std::map<VectorId, SharedVector> vectors = shared_vectors(launch);
  // The input and the output have the lowest numbers, and so they come first.
  std::vector<Lifetime> lifetimes;
  std::vector<SharedVector*> all;
  for (auto& [id, vector] : vectors) {
    lifetimes.push_back(vector.lifetime);
    all.push_back(&vector);
  }
  Size end = 0;
  for (const std::vector<std::size_t>& tenants : share_buffers(lifetimes)) {
    const Size offset = round_up(end, 2);
    for (const std::size_t tenant : tenants) {
      SharedVector* vector = all[tenant];
      if (offset > 0 && vector->is_callers()) return std::nullopt;
      const Size pitch =
          std::max(vector->regions.front()->pitch, round_up(vector->length(), vector->element()));
      for (Region* region : vector->regions)
        *region = {region->vector, Storage::Shared, offset, pitch};
      end = std::max(end, offset + std::max<Size>(launch.units * pitch, 1));
    }
  }
  for (BlockStage& stage : launch.stages)
    stage.overwrites = stage.source.is_shared() && stage.target.is_shared() &&
                       stage.source.offset == stage.target.offset;
  return launch.shared_length = end;
}

void place_barriers(Launch& launch, bool in_place) {
  using Memory = std::pair<bool, Size>;
  const auto memory_of = [&](const Region& region) -> Memory {
    if (region.is_shared()) return {true, region.offset};
    return {false, in_place && region.vector == Program::input ? Program::output : region.vector};
  };
  // Since the last barrier.
  std::set<Memory> read, written;
  for (BlockStage& stage : launch.stages) {
    const Memory source = memory_of(stage.source), target = memory_of(stage.target);
    stage.waits = written.contains(source) ||
                  (!stage.overwrites && (read.contains(target) || written.contains(target)));
    if (stage.waits || stage.overwrites) read = written = {};
    if (!stage.overwrites) read.insert(source);
    written.insert(target);
  }
}

}  // namespace volute
