#include <algorithm>
#include <set>
#include <utility>

#include "rewrite/passes.hpp"
#include "rewrite/sigma/lifetimes.hpp"

namespace volute {
namespace {

/// The most codelet inputs in one block of straight-line code. Beyond it the stages stay loops.
constexpr Size most_unrolled_accesses = 4096;
/// The same for one of its stages. More is a batch, which has to stay a loop.
constexpr Size most_accesses_of_stage = 512;
/// The same for stages with no buffer between them, which lose nothing but their loops.
constexpr Size most_accesses_without_gain = 128;

bool asks_for_registers(const Step& step) {
  const auto* stage = std::get_if<Stage>(&step.value);
  return stage != nullptr && stage->schedule.has(Parameter::Registers);
}

class Unroller {
 public:
  explicit Unroller(Program& program) : program_(program), lifetimes_(lifetimes_of(program)) {}

  void group(std::vector<Step>& steps) {
    std::vector<Step> result;
    for (auto first = steps.begin(); first != steps.end();) {
      const auto last = asks_for_registers(*first)
                            ? std::find_if_not(first, steps.end(), asks_for_registers)
                            : first + 1;
      if (auto* outer_loop = std::get_if<OuterLoop>(&first->value)) {
        // The values of a GPU's stage are spread over its threads.
        if (outer_loop->loop.kind != LoopKind::GpuBlocks) group(outer_loop->body);
        result.push_back(std::move(*first++));
        continue;
      }
      std::vector<Step> run(std::make_move_iterator(first), std::make_move_iterator(last));
      const Lifetime span{place_, place_ + count_of(run) - 1};
      if (asks_for_registers(run.front()) && keep_in_registers(run, span)) {
        result.emplace_back().value =
            OuterLoop{.loop = {.kind = LoopKind::Unrolled}, .body = std::move(run)};
      } else {
        std::ranges::move(run, std::back_inserter(result));
      }
      place_ = span.last + 1;
      first = last;
    }
    steps = std::move(result);
  }

 private:
  /// Straight-line code orders its loads and stores freely, so no memory may be both read and
  /// written.
  bool keep_in_registers(const std::vector<Step>& run, const Lifetime& span) {
    std::set<BufferId> inner, read, written;
    Size accesses = 0;
    for (const Stage* stage : stages_of(run)) {
      for (const auto& [id, outer] :
           {std::pair{stage->source, &read}, std::pair{stage->target, &written}}) {
        const BufferId home = program_.home(id);
        (lifetimes_[home].within(span) ? &inner : outer)->insert(home);
      }
      Size own = 0;
      for (const LoopNest& nest : stage->nests) own += nest.trips() * count_of(nest.gather);
      if (own > stage->schedule.amount(Parameter::Registers, most_accesses_of_stage)) return false;
      accesses += own;
    }
    if (accesses > (inner.empty() ? most_accesses_without_gain : most_unrolled_accesses) ||
        std::ranges::any_of(read, [&](BufferId id) { return written.contains(id); })) {
      return false;
    }
    for (const BufferId id : inner) program_.buffers[id].storage = Storage::Registers;
    return true;
  }

  Program& program_;
  std::vector<Lifetime> lifetimes_;
  Size place_ = 0;
};

}  // namespace

void unroll_stages(Program& program, const Target& /*target*/) {
  Unroller(program).group(program.steps);
}

}  // namespace volute
