#include "rewrite/lifetimes.hpp"

#include <algorithm>
#include <limits>

namespace volute {
namespace {

constexpr Size never = std::numeric_limits<Size>::max();

void extend(Lifetime& lifetime, const Lifetime& other) {
  lifetime = {std::min(lifetime.first, other.first), std::max(lifetime.last, other.last)};
}

/// Gives the place of the next stage after these steps.
Size extend_over_nests(const Program& program, const std::vector<Step>& steps, Size place,
                       std::vector<Lifetime>& lifetimes) {
  for (const Step& step : steps) {
    const auto* nest = std::get_if<Nest>(&step.value);
    if (nest == nullptr) {
      ++place;
      continue;
    }
    const Lifetime span{place, extend_over_nests(program, nest->body, place, lifetimes) - 1};
    for (const Stage* stage : stages_of(nest->body)) {
      for (const VectorId id : {stage->source, stage->target}) {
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
  std::vector<Lifetime> lifetimes(program.vectors.size(), {never, -1});
  lifetimes[Program::input] = {-1, -1};
  lifetimes[Program::output].last = never;
  Size place = 0;
  for (const Stage* stage : stages_of(program.steps)) {
    extend(lifetimes[program.home(stage->source)], {place, place});
    extend(lifetimes[program.home(stage->target)], {place, place});
    ++place;
  }
  extend_over_nests(program, program.steps, 0, lifetimes);
  return lifetimes;
}

std::vector<std::vector<std::size_t>> share_buffers(const std::vector<Lifetime>& lifetimes) {
  std::vector<std::vector<std::size_t>> buffers;
  for (std::size_t next = 0; next < lifetimes.size(); ++next) {
    auto buffer = std::find_if(buffers.begin(), buffers.end(), [&](const auto& tenants) {
      return std::none_of(tenants.begin(), tenants.end(), [&](std::size_t other) {
        return lifetimes[other].meets(lifetimes[next]);
      });
    });
    if (buffer == buffers.end()) buffer = buffers.emplace(buffer);
    buffer->push_back(next);
  }
  return buffers;
}

Size output_free_from(const Program& program, const std::vector<Lifetime>& lifetimes,
                      Size footprint) {
  const Vector& output = program.vectors[Program::output];
  if (!output.is_solid() || footprint > output.map->batch.extent * output.map->reals())
    return never;
  return program.in_place ? lifetimes[Program::input].last + 1 : 0;
}

}  // namespace volute
