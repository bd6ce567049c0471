#include "rewrite/schedule/in_place.hpp"

#include <algorithm>

#include "rewrite/passes.hpp"
#include "rewrite/sigma/lifetimes.hpp"

namespace volute {
namespace {

std::vector<Index> all_addresses(const LoopNest& nest, const std::vector<Access>& accesses,
                                 const Buffer& buffer) {
  std::vector<Index> all;
  for (std::vector<Index>& access : addresses(nest, accesses, buffer)) {
    std::ranges::move(access, std::back_inserter(all));
  }
  std::ranges::stable_sort(all, {}, &Index::constant);
  return all;
}

/// Whether each address of one side of a loop nest is one of its other side too, or else lies apart
/// from that side of all loop nests.
bool are_own_or_free(const std::vector<Index>& some, const std::vector<Index>& own,
                     const std::vector<std::vector<Index>>& all) {
  return std::ranges::all_of(some, [&](const Index& address) {
    const auto meets = [&](const Index& other) {
      return other.lowest() <= address.highest() && address.lowest() <= other.highest();
    };
    const auto first = std::ranges::lower_bound(own, address.constant(), {}, &Index::constant),
               last = std::ranges::upper_bound(own, address.constant(), {}, &Index::constant);
    return std::find(first, last, address) != last ||
           std::ranges::none_of(all,
                                [&](const auto& side) { return std::ranges::any_of(side, meets); });
  });
}

/// Whether a loop nest's iterations keep to separate stretches of memory, the same for both sides.
bool keeps_to_blocks(const LoopNest& nest) {
  std::vector<Index> all;
  for (const std::vector<Access>* accesses : {&nest.gather, &nest.scatter}) {
    for (const Access& access : *accesses) {
      if (access) all.push_back(*access);
    }
  }
  Size lowest = all.front().constant(), highest = lowest;
  for (const Index& index : all) {
    if (!index.is_affine() || !same_terms(index, all.front())) return false;
    lowest = std::min(lowest, index.constant());
    highest = std::max(highest, index.constant());
  }
  return nest.loops.size() == 1 &&
         std::abs(all.front().stride(nest.loops[0].variable)) > highest - lowest;
}

/// A stage, or an outer loop that could work in place, as the way from one buffer to another.
struct Passage {
  Stage* first;
  Stage* last;
  Lifetime span;
};

/// From the last to the first.
std::vector<Passage> passages_of(Program& program) {
  std::vector<Passage> passages;
  const std::vector<Stage*> stages = stages_of(program.steps);
  for (Size place = 0; place < count_of(stages); ++place)
    passages.push_back({stages[place], stages[place], {place, place}});
  for (Step& step : program.steps) {
    auto* outer_loop = std::get_if<OuterLoop>(&step.value);
    if (outer_loop == nullptr || !outer_loop->returns_to_source) continue;
    const std::vector<Stage*> inner = stages_of(outer_loop->body);
    const Size first = std::ranges::find(stages, inner.front()) - stages.begin();
    passages.push_back({inner.front(), inner.back(), {first, first + count_of(inner) - 1}});
  }
  std::ranges::stable_sort(
      passages, [](const Passage& a, const Passage& b) { return a.span.last > b.span.last; });
  return passages;
}

/// Whether the input and the output are one, and the only stage that reads it can write a buffer
/// over it.
bool may_overwrite_input(const Program& program, const std::vector<Lifetime>& lifetimes,
                         BufferId id) {
  const Stage& stage = *stages_of(program.steps).front();
  return program.in_place && lifetimes[Program::input].last == 0 && stage.target == id &&
         stage.source == Program::input && !stage.schedule.has(Parameter::Registers) &&
         std::holds_alternative<Stage>(program.steps.front().value) &&
         program.buffers[Program::input].is_solid() && can_run_in_place(program, stage);
}

/// Goes backwards through the passages that could overwrite their source, because it dies there and
/// their target is born there. `share` makes the two one if it wants to, and says so.
template <class Share>
void share_where_possible(Program& program, Share share) {
  std::vector<Lifetime> lifetimes = lifetimes_of(program);
  for (const Passage& passage : passages_of(program)) {
    const BufferId source = passage.first->source, home = program.home(passage.last->target);
    const bool fits =
        home != Program::output ||
        lifetimes[source].first + (may_overwrite_input(program, lifetimes, source) ? 1 : 0) >=
            output_free_from(program, lifetimes, program.buffers[source].footprint());
    if (source != home && source != Program::input && lifetimes[source].last == passage.span.last &&
        lifetimes[home].first == passage.span.first && fits && share(passage)) {
      lifetimes[home].first = lifetimes[source].first;
    }
  }
}

}  // namespace

bool can_run_in_place(const Program& program, const Stage& stage) {
  std::vector<std::vector<Index>> read, written;
  for (const LoopNest& nest : stage.nests) {
    if (std::ranges::any_of(nest.loops, &Loop::overlaps)) return false;
    read.push_back(all_addresses(nest, nest.gather, program.buffers[stage.source]));
    written.push_back(all_addresses(nest, nest.scatter, program.buffers[stage.target]));
  }
  for (std::size_t i = 0; i < read.size(); ++i) {
    if (!are_own_or_free(read[i], written[i], written) ||
        !are_own_or_free(written[i], read[i], read))
      return false;
  }
  return true;
}

bool reads_before_it_writes(const Program& program) {
  const std::vector<Lifetime> lifetimes = lifetimes_of(program);
  const Size last_read = lifetimes[Program::input].last,
             first_write = lifetimes[Program::output].first;
  if (last_read != first_write) return last_read < first_write;
  const Stage& stage = *stages_of(program.steps)[last_read];
  if (stage.source != Program::input || stage.target != Program::output) return false;
  if (stage.nests.size() == 1 && stage.nests[0].loops.empty()) return true;
  // Places that are equal here may differ once the strides are known.
  if (program.buffers[Program::input].map->run() > 0) return false;
  return can_run_in_place(program, stage) ||
         (stage.nests.size() == 1 && keeps_to_blocks(stage.nests[0]));
}

bool is_idle(const LoopNest& nest) { return nest.body.empty() && nest.gather == nest.scatter; }

void skip_copies(Program& program, const Target& /*target*/) {
  const std::vector<Stage*> stages = stages_of(program.steps);
  share_where_possible(program, [&](const Passage& passage) {
    Stage& stage = *passage.first;
    const BufferId source = stage.source, target = stage.target;
    if (std::ranges::none_of(stage.nests, is_idle) ||
        program.buffers[source].length != program.buffers[target].length ||
        !can_run_in_place(program, stage)) {
      return false;
    }
    std::erase_if(stage.nests, is_idle);
    for (Stage* other : stages) {
      if (other->source == source) other->source = target;
      if (other->target == source) other->target = target;
    }
    return true;
  });
}

void run_in_place(Program& program, const Target& /*target*/) {
  share_where_possible(program, [&](const Passage& passage) {
    const Stage& stage = *passage.first;
    if (stage.schedule.has(Parameter::Registers) || stage.schedule.has(Parameter::Buffered) ||
        program.buffers[stage.source].is_shared() ||
        program.buffers[passage.last->target].is_shared() ||
        (passage.first == passage.last && !can_run_in_place(program, stage)))
      return false;
    program.buffers[stage.source].host = program.home(passage.last->target);
    return true;
  });
}

}  // namespace volute
