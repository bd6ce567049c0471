#include "rewrite/passes.hpp"

#include <algorithm>
#include <array>

#include "rewrite/fixed/lower_fixed.hpp"
#include "rewrite/identities/identities.hpp"
#include "rewrite/lower/caller_arrays.hpp"
#include "rewrite/lower/lower.hpp"
#include "rewrite/schedule/gpu/launches.hpp"
#include "rewrite/schedule/tiling.hpp"

namespace volute {
namespace {

struct Pass {
  std::string_view name;
  void (*run)(Program&, const Target&);
};

// The pipeline of every target. It has two halves, because a GPU looks at the traffic between them.
constexpr std::array loop_passes{
    Pass{"tidy loops", tidy_loops},
    Pass{"skip copies", skip_copies},
    Pass{"join mirror images", join_mirror_images},
    Pass{"tile stages", tile_stages},
    Pass{"factor twiddles", factor_twiddles},
    Pass{"vectorise", vectorise},
    Pass{"choose layouts", choose_layouts},
    Pass{"run in place", run_in_place},
    Pass{"order depth first", order_depth_first},
    Pass{"unroll stages", unroll_stages},
    Pass{"stream transposes", stream_transposes},
    Pass{"share among threads", share_among_threads},
    Pass{"join launches", join_launches},
};
constexpr std::array memory_passes{
    Pass{"assign storage", assign_storage},
    Pass{"place barriers", place_barriers},
};

void run_passes(std::span<const Pass> passes, Program& program, const Target& target,
                const PassObserver& observer) {
  for (const Pass& pass : passes) {
    pass.run(program, target);
    if (observer) observer(pass.name, program);
  }
}

/// For a parameter of the whole function, which any node may turn on.
bool asks_for(Parameter parameter, const Formula& formula) {
  const auto* tag = formula.as<spl::Tagged>();
  return (tag != nullptr && tag->schedule.has(parameter)) ||
         std::ranges::any_of(formula.operands(),
                             [&](const Formula& each) { return asks_for(parameter, each); });
}

}  // namespace

void tile_stages(Program& program, const Target& target) {
  if (program.buffers[Program::input].is_shared()) return tile_for_one_block(program, target);
  (target.is_gpu() ? tile_for_launches : tile_for_caches)(program, target);
}

Program to_loops(const Formula& expansion, const Arrays& arrays, Target target,
                 const PassObserver& observer) {
  if (asks_for(Parameter::Serial, expansion)) target.threads = 1;
  const Program dense = target.is_fixed_point()
                            ? lower_in_fixed_point(simplify(expansion), arrays, target.precision)
                            : lower(simplify(expansion), arrays, target);
  const auto scheduled = [&](Copies copies) {
    Program program = in_arrays(dense, arrays, target.precision, copies);
    program.batched = target.is_gpu();
    program.error = dense.error;
    if (observer) observer("lower and merge", program);
    run_passes(loop_passes, program, target, observer);
    return program;
  };
  Copies copies{.out = target.is_gpu() && arrays.in_place &&
                       !transforms_keep_apart(arrays.in, arrays.out)};
  Program program = scheduled(copies);

  // Where the codelets' own accesses waste sectors, a copy through shared memory reads or writes
  // the caller's array in its own order.
  for (const auto& [side, copy] :
       {std::pair(Storage::Input, &Copies::in), std::pair(Storage::Output, &Copies::out)}) {
    const double waste = waste_of(program, side);
    if (waste <= Gpu::harmless_waste || asks_for(Parameter::Direct, expansion)) continue;
    Copies more = copies;
    more.*copy = true;
    Program staged = scheduled(more);
    if (kernels_of(staged.steps).size() > kernels_of(program.steps).size() ||
        waste_of(staged, side) > waste / 2)
      continue;
    program = std::move(staged);
    copies = more;
  }
  run_passes(memory_passes, program, target, observer);
  return program;
}

std::optional<Program> to_block(const Formula& expansion, const Arrays& arrays,
                                const Target& target) {
  const Program dense = lower(simplify(expansion), arrays, target);
  // A copy at the end lets the output take the place of an input that is needed for long.
  for (const bool copy : {false, true}) {
    Program program = in_arrays(dense, arrays, target.precision, {.out = copy});
    program.batched = true;
    program.buffers[Program::input].storage = Storage::Shared;
    run_passes(loop_passes, program, target, {});
    if (launches_of(program.steps).empty()) continue;
    run_passes(memory_passes, program, target, {});
    return program;
  }
  return std::nullopt;
}

}  // namespace volute
