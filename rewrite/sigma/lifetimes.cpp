#include "rewrite/sigma/lifetimes.hpp"

#include <algorithm>
#include <limits>

namespace volute {
namespace {

constexpr Size never = std::numeric_limits<Size>::max();

void extend(Lifetime& lifetime, const Lifetime& other) {
  lifetime = {std::min(lifetime.first, other.first), std::max(lifetime.last, other.last)};
}

/// Gives the place of the next stage after these steps.
Size extend_over_outer_loops(const Program& program, const std::vector<Step>& steps, Size place,
                             std::vector<Lifetime>& lifetimes) {
  for (const Step& step : steps) {
    const auto* outer_loop = std::get_if<OuterLoop>(&step.value);
    if (outer_loop == nullptr) {
      ++place;
      continue;
    }
    const Lifetime span{place,
                        extend_over_outer_loops(program, outer_loop->body, place, lifetimes) - 1};
    for (const Stage* stage : stages_of(outer_loop->body)) {
      for (const BufferId id : {stage->source, stage->target}) {
        Lifetime& lifetime = lifetimes[program.home(id)];
        if (!lifetime.within(span)) extend(lifetime, span);
      }
    }
    place = span.last + 1;
  }
  return place;
}

}  // namespace

std::vector<Lifetime> lifetimes_of(const Program& program) {
  std::vector<Lifetime> lifetimes(program.buffers.size(), {never, -1});
  lifetimes[Program::input] = {-1, -1};
  lifetimes[Program::output].last = never;
  Size place = 0;
  for (const Stage* stage : stages_of(program.steps)) {
    extend(lifetimes[program.home(stage->source)], {place, place});
    extend(lifetimes[program.home(stage->target)], {place, place});
    ++place;
  }
  extend_over_outer_loops(program, program.steps, 0, lifetimes);
  return lifetimes;
}

std::vector<std::vector<std::size_t>> share_slabs(const std::vector<Lifetime>& lifetimes) {
  std::vector<std::vector<std::size_t>> slabs;
  for (std::size_t next = 0; next < lifetimes.size(); ++next) {
    auto slab = std::find_if(slabs.begin(), slabs.end(), [&](const auto& tenants) {
      return std::none_of(tenants.begin(), tenants.end(), [&](std::size_t other) {
        return lifetimes[other].meets(lifetimes[next]);
      });
    });
    if (slab == slabs.end()) slab = slabs.emplace(slab);
    slab->push_back(next);
  }
  return slabs;
}

Size output_free_from(const Program& program, const std::vector<Lifetime>& lifetimes,
                      Size footprint) {
  const Buffer& output = program.buffers[Program::output];
  if (!output.is_solid() || footprint > output.map->batch.extent * output.map->reals())
    return never;
  return program.in_place ? lifetimes[Program::input].last + 1 : 0;
}

}  // namespace volute
