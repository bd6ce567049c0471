#include "rewrite/lower/caller_arrays.hpp"

#include <utility>

#include "formula/error.hpp"
#include "rewrite/lower/fragments.hpp"
#include "rewrite/lower/merge.hpp"
#include "rewrite/schedule/in_place.hpp"

namespace volute {
namespace {

/// The program with one more stage on a side, which copies to or from the caller's arrays.
Program with_copy(Program program, Side side, const Arrays& arrays) {
  const bool first = side == Side::Gather;
  Program copy = copy_program(program.buffers[first ? Program::input : Program::output], {});
  ensure(merge_arrays(copy, side, first ? arrays.in : arrays.out, arrays.interleaved_loops()),
         "a copy takes any layout");
  return first ? in_sequence({std::move(copy), std::move(program)})
               : in_sequence({std::move(program), std::move(copy)});
}

/// Takes the entries of run-time diagonals out of a scaling.
PointwiseProduct take_operands(Scaling& scaling, const std::vector<Buffer>& buffers) {
  PointwiseProduct product{{}, scaling.domain};
  for (Scale& factor : scaling.factors) {
    std::optional<Operand>& operand = product.operands.emplace_back();
    const std::optional<Scale::Entry> entry = factor.take_run_time_entry();
    if (!entry) continue;
    const auto& node = *entry->diagonal.as<spl::RunTimeDiagonal>();
    const auto buffer = std::ranges::find_if(
        buffers, [&](const Buffer& each) { return each.name == node.entries.name; });
    ensure(buffer != buffers.end(), "each run-time diagonal is a parameter");
    operand = {static_cast<BufferId>(buffer - buffers.begin()), buffer->domain,
               entry->index * parts_of(buffer->domain), node.conjugated};
  }
  return product;
}

/// Gives each run-time diagonal a buffer, which becomes a source of the stages that scale by it.
void add_diagonals(Program& program, const std::vector<NamedDiagonal>& diagonals) {
  if (diagonals.empty()) return;
  for (const NamedDiagonal& each : diagonals)
    program.buffers.push_back({.length = each.reals(),
                               .domain = each.domain,
                               .storage = Storage::Diagonal,
                               .name = each.name});
  for (Stage* stage : stages_of(program.steps)) {
    for (LoopNest& nest : stage->nests) {
      for (Operation& operation : std::exchange(nest.body, {})) {
        if (auto* scaling = std::get_if<Scaling>(&operation)) {
          PointwiseProduct product = take_operands(*scaling, program.buffers);
          const auto is_there = [](const auto& operand) { return operand.has_value(); };
          if (std::ranges::any_of(product.operands, is_there))
            nest.body.emplace_back(std::move(product));
        }
        nest.body.push_back(std::move(operation));
      }
    }
  }
}

}  // namespace

Program in_arrays(Program program, const Arrays& arrays, Precision precision, Copies copies) {
  const std::size_t interleaved = arrays.interleaved_loops();
  if (copies.in || !merge_arrays(program, Side::Gather, arrays.in, interleaved))
    program = with_copy(std::move(program), Side::Gather, arrays);
  Program direct = program;
  const bool merged = !copies.out && merge_arrays(direct, Side::Scatter, arrays.out, interleaved);
  program = merged && (!arrays.in_place || reads_before_it_writes(direct))
                ? std::move(direct)
                : with_copy(std::move(program), Side::Scatter, arrays);
  program.in_place = arrays.in_place;
  add_diagonals(program, arrays.diagonals);
  for (Buffer& buffer : program.buffers) buffer.type = precision;
  return program;
}

}  // namespace volute
