#include "rewrite/schedule/shared_memory.hpp"

#include <algorithm>

#include <set>

namespace volute {
Size SharedBuffer::length() const {
  Size reach = 0;
  for (const Use& use : uses) {
    for (const Transfer& transfer : *use.transfers)
      reach = std::max(reach, transfer.index.highest() + count_of(transfer.accesses));
  }
  return reach;
}

Size SharedBuffer::element() const {
  Size widest = 1;
  for (const Use& use : uses) {
    for (const Transfer& transfer : *use.transfers)
      widest = std::max(widest, count_of(transfer.accesses));
  }
  return widest;
}

std::map<BufferId, SharedBuffer> shared_buffers(Launch& launch) {
  std::map<BufferId, SharedBuffer> buffers;
  Size time = 0;
  for (BlockStage& stage : launch.stages) {
    const bool holds =
        !stage.schedule.has(Choice::Buffered) &&
        std::all_of(stage.tasks.begin(), stage.tasks.end(), std::mem_fn(&Task::loads_ahead));
    const auto add = [&](Region& region, std::vector<Transfer> Task::*side, Lifetime span) {
      if (!region.is_shared()) return;
      SharedBuffer& buffer = buffers[region.buffer];
      buffer.regions.push_back(&region);
      for (Task& task : stage.tasks) buffer.uses.push_back({&task, &(task.*side)});
      buffer.lifetime = {
          region.buffer == Program::input ? 0 : std::min(buffer.lifetime.first, span.first),
          region.buffer == Program::output ? 2 * count_of(launch.stages) : span.last};
    };
    add(stage.source, &Task::loads, {time, holds ? time : time + 1});
    add(stage.target, &Task::stores, {holds ? time + 1 : time, time + 1});
    time += 2;
  }
  return buffers;
}

std::optional<Size> lay_out_shared(Launch& launch) {
  std::map<BufferId, SharedBuffer> buffers = shared_buffers(launch);
  // The input and the output have the lowest numbers, and so they come first.
  std::vector<Lifetime> lifetimes;
  std::vector<SharedBuffer*> all;
  for (auto& [id, buffer] : buffers) {
    lifetimes.push_back(buffer.lifetime);
    all.push_back(&buffer);
  }
  Size end = 0;
  for (const std::vector<std::size_t>& tenants : share_slabs(lifetimes)) {
    const Size offset = round_up(end, 2);
    for (const std::size_t tenant : tenants) {
      SharedBuffer* buffer = all[tenant];
      if (offset > 0 && buffer->is_callers()) return std::nullopt;
      const Size pitch =
          std::max(buffer->regions.front()->pitch, round_up(buffer->length(), buffer->element()));
      for (Region* region : buffer->regions)
        *region = {region->buffer, Storage::Shared, offset, pitch};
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
    return {false, in_place && region.buffer == Program::input ? Program::output : region.buffer};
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
