#include "codegen/simd/code.hpp"

#include <fmt/format.h>

#include <boost/container_hash/hash.hpp>
#include <limits>

#include "formula/error.hpp"
#include "formula/number/decimal.hpp"

namespace volute {
namespace {

Size barriers_in(const std::vector<Step>& steps) {
  Size barriers = 0;
  for (const Step& step : steps) {
    const auto* outer = std::get_if<OuterLoop>(&step.value);
    barriers += outer != nullptr && outer->is_iteration()
                    ? outer->loop.extent * barriers_in(outer->body)
                    : rounds_of(step);
  }
  return barriers;
}

}  // namespace

std::vector<std::pair<int, Size>> lane_sources(const Instruction& instruction,
                                               const BasicBlock& block, const Target& target) {
  const Size lanes = instruction.lanes, block_lanes = target.block_lanes();
  const int bits = instruction.immediate;
  std::vector<int> pattern;
  for (const Shuffle& each :
       instruction.op == Op::Shuffle ? target.isa->shuffles(block_lanes) : std::vector<Shuffle>{}) {
    const int mask = each.bits_per_block == 0 ? ~0 : (1 << each.bits_per_block) - 1;
    if (each.kind == instruction.shuffle && each.immediate == (bits & mask)) pattern = each.pattern;
  }
  // The lanes of the second operand follow those of the first, which for a high half are twice as
  // many.
  const auto source_of = [&](Size lane) -> Size {
    const Size number = lane / block_lanes, within = lane % block_lanes;
    switch (instruction.op) {
      case Op::Shuffle:
        return pattern.at(within) / block_lanes * lanes + number * block_lanes +
               pattern[within] % block_lanes;
      case Op::Permute: return static_cast<Size>(block.constants[bits][lane]);
      case Op::HighHalf: return lanes + lane;
      case Op::JoinHalves: return 2 * lane < lanes ? lane : lane + lanes / 2;
      case Op::SelectBlocks:
        return within + block_lanes * (lanes == 2 * block_lanes
                                           ? bits >> 4 * number & 3
                                           : (bits >> 2 * number & 3) + number / 2 * 4);
      default: return lane;
    }
  };
  const Size second = instruction.op == Op::HighHalf ? 2 * lanes : lanes;
  std::vector<std::pair<int, Size>> sources(lanes);
  for (Size lane = 0; lane < lanes; ++lane)
    sources[lane] = {source_of(lane) / second, source_of(lane) % second};
  return sources;
}

Size Table::length() const { return computed ? 0 : trips_of(loops) * row_length() + slack; }

Size Table::row_step() const { return !by_columns ? row_length() : holds_indices() ? 1 : 2; }

Size Table::place_in_row(Size entry) const {
  return entry / row_step() * row_step() * trips_of(loops) + entry % row_step();
}

bool Pointer::is_listed() const {
  const auto has_column = [](const Index& index) {
    return !index.is_constant() && index.terms().front().variable < 0;
  };
  return has_column(offset) || has_column(runs);
}

Size Routine::executions() const {
  // The units of a GPU's block are trips of the outer loop, which `calls` has counted.
  Size executions = calls;
  for (const Loop& loop : loops)
    executions *=
        loop.kind == LoopKind::GpuThreads && loop.variable == count_of(outer) ? 1 : loop.trips();
  return executions;
}

Size Routine::step_of(int pointer, const std::vector<Table>& all_tables) const {
  const Loop& inner = loops.back();
  if (pointer >= 0) return pointers[pointer].offset.stride(inner.variable) * inner.step;
  const Table& table = all_tables[scale_tables.at(pointer)];
  const auto own = std::ranges::find(table.loops, inner.variable, &Loop::variable);
  if (own == table.loops.end()) return 0;
  return table.row_step() * trips_of({own + 1, table.loops.end()}) * inner.step / own->step;
}

std::vector<int> Routine::tables() const {
  std::vector<int> numbers;
  for (const auto& [pointer, number] : scale_tables) numbers.push_back(number);
  if (index_table) numbers.push_back(*index_table);
  return numbers;
}

std::vector<BufferId> Code::diagonals() const {
  std::vector<BufferId> all;
  for (BufferId id = 0; id < count_of(program.buffers); ++id) {
    if (program.buffers[id].storage == Storage::Diagonal) all.push_back(id);
  }
  return all;
}

Size Code::work_bytes() const {
  const Size real = bytes_of(target.precision);
  if (program.work_length + program.computed_length == 0) return 0;
  Size bytes = program.work_length * real;
  for (const ComputedDiagonal& each : computed) bytes = std::max(bytes, each.code->work_bytes());
  return program.computed_length * real + bytes + target.line_bytes() +
         (program.staggers_scratch ? target.machine->caches.page_bytes : 0);
}

Size Code::table_bytes() const {
  Size bytes = 0;
  for (const Table& table : tables) {
    bytes += table.length() * (table.holds_indices() ? 4 : bytes_of(target.precision));
  }
  for (const Spectrum& spectrum : spectra) bytes += spectrum.code->table_bytes();
  for (const ComputedDiagonal& each : computed) bytes += each.code->table_bytes();
  return bytes;
}

OperationCount count_operations(const Code& code) {
  OperationCount count;
  for (const ComputedDiagonal& each : code.computed) {
    const auto [add, mul, fma, in_vectors] = count_operations(*each.code);
    count = {count.add + add, count.mul + mul, count.fma + fma, count.in_vectors + in_vectors};
  }
  for (const Routine& routine : code.routines) {
    const Size executions = routine.executions();
    for (const Instruction& instruction : routine.body.instructions) {
      const Size before = count.total(), operations = executions * instruction.lanes;
      if (is_addition(instruction.op) || instruction.op == Op::MultiplyComplex)
        count.add += operations;
      if (instruction.op == Op::MultiplyComplex) count.mul += 2 * operations;
      if (instruction.op == Op::Multiply || instruction.op == Op::Divide ||
          instruction.op == Op::SquareRoot)
        count.mul += operations;
      if (is_fused(instruction.op)) count.fma += operations;
      if (instruction.lanes > 1) count.in_vectors += count.total() - before;
    }
  }
  return count;
}

Size count_barriers(const Code& code) {
  return code.program.threads > 1 ? barriers_in(code.program.steps) : 0;
}

Size estimate_bytes(const Code& code) {
  // Averages of x86-64 code. Many loads fold into the instruction that uses them.
  constexpr Size per_instruction = 5, per_call = 24, per_loop = 20, per_pointer = 4;
  Size bytes = code.table_bytes();
  for (const Routine& routine : code.routines) {
    bytes +=
        per_call + per_loop * count_of(routine.loops) + per_pointer * count_of(routine.pointers);
    for (const Instruction& instruction : routine.body.instructions) {
      bytes += per_instruction + (instruction.op == Op::Constant
                                      ? instruction.lanes * bytes_of(code.target.precision)
                                      : 0);
    }
  }
  return bytes;
}

std::size_t fingerprint_of(const Code& code) {
  std::size_t hash = 0;
  const auto add = [&](auto... values) { (boost::hash_combine(hash, values), ...); };
  for (const Routine& routine : code.routines) {
    add(routine.calls, routine.load, routine.tables(), routine.body.constants);
    for (const Argument& argument : routine.arguments)
      add(code.program.buffers[argument.buffer].storage,
          code.program.buffers[argument.buffer].offset);
    for (const Loop& loop : routine.loops) add(loop.variable, loop.extent, loop.step);
    for (const Pointer& pointer : routine.pointers)
      add(pointer.argument, to_string(pointer.offset), to_string(pointer.runs));
    for (const Instruction& each : routine.body.instructions)
      add(each.op, each.lanes, each.operands, each.address.pointer, each.address.offset,
          each.immediate, each.shuffle, each.saturates);
  }
  for (const Table& table : code.tables) add(table.computed);
  for (const auto& [launch, count] : launches_of(code.program.steps))
    add(launch->block.units, launch->block.threads, launch->block.shared_length,
        launch->body.size());
  return hash;
}

double rounded(const Real& value, Precision precision) {
  if (is_fixed_point(precision))
    return static_cast<double>(as_fraction(value, fraction_bits_of(precision)));
  return with_number_type(precision, [&]<class Number>(Number zero) -> double {
    if (abs(value) <= std::numeric_limits<Number>::max()) return static_cast<Number>(value) + zero;
    throw BadInput(fmt::format("the formula needs the constant {}, which is too large for {}",
                               to_string(value, 3), name_of(precision)),
                   precision == Precision::F64 ? "scale the formula down"
                                               : "use --precision f64, or scale the formula down");
  });
}

}  // namespace volute
