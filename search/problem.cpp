#include "search/problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "codegen/simd/select.hpp"
#include "codegen/simd/tables.hpp"
#include "formula/error.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/text/print.hpp"
#include "rewrite/passes.hpp"
#include "search/strategies/quick.hpp"
#include "search/strategies/ranking.hpp"

namespace volute {

namespace {

/// These run once for a whole batch, so they are planned quickly, and for one thread.
std::vector<ComputedDiagonal> code_for_diagonals(const Code& code, DagCache& dags,
                                                 const Checkpoint& checkpoint) {
  const std::vector<Buffer>& buffers = code.program.buffers;
  Target target = code.target;
  target.threads = 1;
  std::vector<ComputedDiagonal> all;
  for (BufferId id = 0; id < count_of(buffers); ++id) {
    if (buffers[id].storage != Storage::Computed) continue;
    const auto& node = *buffers[id].diagonal.value().as<spl::RunTimeDiagonal>();
    const Formula& through = node.through.value();
    Problem problem({through.shape().input == node.entries.domain ? through : interleaved(through)},
                    target);
    problem.checkpoint = checkpoint;
    const auto array = std::ranges::find(buffers, node.entries.name, &Buffer::name);
    all.push_back({static_cast<BufferId>(array - buffers.begin()), id,
                   std::make_shared<const Code>(implement(
                       quick_plan(problem).tree(), problem.arrays, target, dags, checkpoint))});
  }
  return all;
}

}  // namespace

void check_tables(Size bytes, const Formula& formula, Precision precision) {
  if (bytes <= max_table_bytes) return;
  throw BadInput(fmt::format("{} needs at least {} MiB of tables, and the limit is 1 GiB",
                             brief(formula), bytes >> 20),
                 precision == Precision::F64 && bytes / 2 <= max_table_bytes
                     ? "use a smaller size, or try --precision f32"
                     : "use a smaller size");
}

std::string_view name_of(Objective objective) {
  return std::array{"time", "ops", "size", "ram"}.at(static_cast<std::size_t>(objective));
}

Size Problem::transform_bytes() const {
  return std::max(arrays.in.reals(), arrays.out.reals()) * bytes_of(target.precision);
}

bool Problem::wants_vectors() const {
  constexpr Size fewest_values = 64;
  return objective == Objective::Time && target.lanes() > 1 && target.isa->architecture &&
         std::max(formula.rows(), formula.cols()) >= fewest_values;
}

Code draft(const Ruletree& tree, const Arrays& arrays, const Target& target, DagCache& dags) {
  return select_instructions(to_loops(tree->expansion, arrays, target), target, dags);
}

Code implement_in_block(const Ruletree& tree, const Problem& problem, DagCache& dags) {
  const Arrays arrays = arrays_for(problem.specification.formula);
  const auto refusal = [&](std::string_view cause) {
    return BadInput(fmt::format("{} is too large for a device function: {}",
                                brief(problem.specification.formula), cause),
                    "leave out --device-function");
  };
  if (!arrays.computed.empty())
    throw BadInput(
        fmt::format("a device function cannot compute {}", brief(arrays.computed.front())),
        "pass the entries themselves, or leave out --device-function");
  if (std::optional<Program> block = to_block(tree->expansion, arrays, problem.target)) {
    Code code = select_instructions(std::move(*block), problem.target, dags);
    if (!code.computes_tables()) return code;
    throw refusal("its tables take more than 256 KiB");
  }
  throw refusal(
      fmt::format("its stages take more than {} KiB of shared memory, or it has a power above 16",
                  problem.target.machine->gpu.unpadded_shared_bytes() >> 10));
}

Code implement(const Ruletree& tree, const Arrays& arrays, const Target& target, DagCache& dags,
               const Checkpoint& checkpoint) {
  checkpoint.pass();
  return complete(draft(tree, arrays, target, dags), tree->formula, dags, checkpoint);
}

Code complete(Code draft, const Formula& formula, DagCache& dags, const Checkpoint& checkpoint) {
  Code code = std::move(draft);
  code.computed = code_for_diagonals(code, dags, checkpoint);
  check_tables(code.table_bytes(), formula, code.target.precision);
  if (!code.computes_tables()) return code;

  // A spectrum that is too large to list is a formula like any other. It runs once, so it is plain
  // scalar code, but always in double precision.
  constexpr Size longest_quick_spectrum = Size{1} << 20;
  const Target plain{&find_isa("scalar"), Precision::F64};
  for (const Formula& diagonal : diagonals_in(code)) {
    if (!is_computed_whole(diagonal)) continue;
    Problem sums({diagonal.as<spl::RowSums>()->matrix}, plain);
    sums.checkpoint = checkpoint;
    // Beside a long spectrum, planning takes no time, and poor tables take much memory.
    const Ruletree tree =
        diagonal.rows() <= longest_quick_spectrum
            ? quick_plan(sums).tree()
            : std::ranges::min(Ranking(sums, dags).favourites(), {}, &Candidate::bytes).tree();
    code.spectra.push_back({diagonal, std::make_shared<const Code>(
                                          implement(tree, sums.arrays, plain, dags, checkpoint))});
  }
  check_tables(code.table_bytes(), formula, code.target.precision);
  return code;
}

}  // namespace volute
