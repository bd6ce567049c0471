#include "codegen/simd/select.hpp"

#include <set>

#include "codegen/simd/prefetch.hpp"
#include "codegen/simd/registers/spill.hpp"
#include "codegen/simd/routine_builder.hpp"

namespace volute {
namespace {

class Selector {
 public:
  Selector(Code& code, DagCache& dags) : code_(code), dags_(dags) {}

  /// What the outer loops around a step amount to.
  struct Surroundings {
    Size calls = 1;
    double load = 1;
    /// The digits of the outermost one that goes through tiles, which are the lowest variables.
    Variable digits = 0;
  };

  void select(const std::vector<Step>& steps, const Surroundings& around) {
    for (const Step& step : steps) {
      if (around.digits == 0) touched_.clear();
      std::visit([&](const auto& each) { select(each, around); }, step.value);
    }
  }

 private:
  void select(const Stage& stage, const Surroundings& around) {
    const Program& program = code_.program;
    for (const LoopNest& nest : stage.nests) {
      RoutineBuilder builder(code_, dags_);
      code_.target.is_gpu() ? builder.add_for_thread(stage, nest) : builder.add(stage, nest);
      Routine& routine = add(builder.finish(stage.label, nest.outer, nest.loops), around);
      if (code_.target.lanes() == 1) continue;
      if (stage.schedule.has(Parameter::Prefetch)) add_prefetches(routine, stage.schedule, code_);
      for (const BufferId side : {stage.source, stage.target}) {
        const std::optional<ArrayMap>& map = program.buffers[side].map;
        if (stage.schedule.has(Parameter::Ahead) && map && map->run() == 0)
          prefetch_next_array(routine, side, code_);
      }
    }
    touched_.insert({program.home(stage.source), program.home(stage.target)});
    if (program.buffers[stage.target].storage == Storage::AlignedOutput)
      touched_.insert(Program::output);
  }

  void select(const OuterLoop& outer, Surroundings around) {
    if (outer.loop.kind == LoopKind::Unrolled) {
      RoutineBuilder builder(code_, dags_);
      std::string label;
      std::vector<Loop> digits;
      for (const Stage* each : stages_of(outer.body)) {
        builder.add_unrolled(*each);
        label += (label.empty() ? "" : ", then ") + each->label;
        if (!each->nests.empty()) digits = each->nests.front().outer;
      }
      add(builder.finish(label, digits, {}), around);
      return;
    }
    around.calls *= outer.loop.extent;
    around.load *= load_of({&outer.loop, 1});
    if (around.digits == 0) around.digits = static_cast<Variable>(outer.digits.size());
    select(outer.body, around);
  }

  static double load_of(std::span<const Loop> loops) {
    const Loop* divided = threaded_loop(loops);
    return divided != nullptr ? divided->partition.load() : 1;
  }

  Routine& add(Routine routine, const Surroundings& around) {
    routine.calls = around.calls;
    routine.load = around.load * load_of(routine.loops);
    for (Argument& argument : routine.arguments) argument.cold = around.digits == 0;
    // What does not move with the tile is still there from the tile before.
    for (const Pointer& pointer : routine.pointers) {
      for (Variable digit = 0; digit < around.digits; ++digit)
        routine.arguments[pointer.argument].cold |=
            !pointer.into_diagonal && (pointer.offset + pointer.runs).depends_on(digit);
    }
    for (Argument& argument : routine.arguments)
      argument.cold &= !touched_.contains(argument.buffer);
    return code_.routines.emplace_back(std::move(routine));
  }

  Code& code_;
  DagCache& dags_;
  /// The buffers that the current tile has touched.
  std::set<BufferId> touched_;
};

}  // namespace

Code select_instructions(Program program, const Target& target, DagCache& dags) {
  Code code{target, std::move(program)};
  Selector(code, dags).select(code.program.steps, {});
  if (!target.is_gpu()) spill_to_scratch(code);
  return code;
}

}  // namespace volute
