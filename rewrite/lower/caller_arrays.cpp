#include "rewrite/lower/caller_arrays.hpp"

#include <utility>

#include "formula/error.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/run_time.hpp"
#include "formula/text/print.hpp"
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

std::string name_of_entries(const Formula& diagonal) {
  const auto& node = *diagonal.as<spl::RunTimeDiagonal>();
  return node.through ? key_of(unconjugated(diagonal)) : node.entries.name;
}

void add_buffer_for(const Formula& diagonal, Storage storage, Size offset, Program& program) {
  const Domain domain = diagonal.shape().output;
  program.buffers.push_back({.length = diagonal.rows() * parts_of(domain),
                             .domain = domain,
                             .storage = storage,
                             .offset = offset,
                             .name = name_of_entries(diagonal),
                             .diagonal = diagonal});
}

/// Takes the entries of run-time diagonals out of a scaling.
PointwiseProduct take_operands(Scaling& scaling, const std::vector<Buffer>& buffers) {
  PointwiseProduct product{{}, scaling.domain};
  for (Scale& factor : scaling.factors) {
    std::optional<Operand>& operand = product.operands.emplace_back();
    const std::optional<Scale::Entry> entry = factor.take_run_time_entry();
    if (!entry) continue;
    const auto& node = *entry->diagonal.as<spl::RunTimeDiagonal>();
    const std::string name = name_of_entries(entry->diagonal);
    const auto buffer = std::ranges::find(buffers, name, &Buffer::name);
    ensure(buffer != buffers.end(), "each run-time diagonal is a parameter");
    operand = {static_cast<BufferId>(buffer - buffers.begin()), buffer->domain,
               entry->index * parts_of(buffer->domain), node.conjugated};
  }
  return product;
}

/// Gives each run-time diagonal a buffer, which becomes a source of the stages that scale by it.
void add_diagonals(Program& program, const Arrays& arrays) {
  // A multiple of the reals in a line of any target.
  constexpr Size alignment = 32;
  if (arrays.diagonals.empty()) return;
  for (const NamedDiagonal& each : arrays.diagonals)
    add_buffer_for(diagonal(each), Storage::Diagonal, 0, program);
  for (const Formula& each : arrays.computed) {
    add_buffer_for(each, Storage::Computed, program.computed_length, program);
    program.computed_length += round_up(program.buffers.back().length, alignment);
  }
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
  add_diagonals(program, arrays);
  for (Buffer& buffer : program.buffers)
    buffer.type = buffer.map ? buffer.map->type.value_or(precision) : precision;
  return program;
}

}  // namespace volute
