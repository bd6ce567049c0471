#include "codegen/simd/code.hpp"

#include <fmt/format.h>

#include <boost/container_hash/hash.hpp>
#include <cmath>
#include <limits>

#include "formula/error.hpp"
#include "formula/number/decimal.hpp"
#include "machine/gpu.hpp"

namespace volute {
namespace {

Size trips_of(const std::vector<Loop>& loops) {
  Size trips = 1;
  for (const Loop& loop : loops) trips *= loop.trips();
  return trips;
}

Size barriers_in(const std::vector<Statement>& statements) {
  Size barriers = 0;
  for (const Statement& statement : statements) {
    if (const auto* phase = std::get_if<Phase>(&statement.value)) barriers += phase->rounds;
    if (const auto* loop = std::get_if<Repetition>(&statement.value))
      barriers += loop->count * barriers_in(loop->body);
  }
  return barriers;
}

}  // namespace

Size Table::length() const { return trips_of(loops) * row_length() + slack; }

Size Table::row_step() const { return !by_columns ? row_length() : holds_indices() ? 1 : 2; }

Size Table::place_in_row(Size entry) const {
  return entry / row_step() * row_step() * trips_of(loops) + entry % row_step();
}

Size Routine::executions() const { return calls * trips_of(loops); }

std::vector<int> Routine::tables() const {
  std::vector<int> numbers;
  for (const auto& [pointer, number] : scale_tables) numbers.push_back(number);
  if (index_table) numbers.push_back(*index_table);
  return numbers;
}

std::vector<BufferId> Code::diagonals() const {
  std::vector<BufferId> all;
  for (BufferId id = 0; id < count_of(buffers); ++id) {
    if (buffers[id].storage == Storage::Diagonal) all.push_back(id);
  }
  return all;
}

Size Code::work_bytes() const {
  const Size alignment = grid ? Gpu::line_bytes : Caches::line_bytes;
  return work_length == 0 ? 0 : work_length * bytes_of(target.precision) + alignment;
}

Size Code::table_bytes() const {
  Size bytes = 0;
  for (const Table& table : tables) {
    bytes += table.length() * (table.holds_indices() ? 4 : bytes_of(target.precision));
  }
  for (const Spectrum& spectrum : spectra) bytes += spectrum.code->table_bytes();
  return bytes;
}

OperationCount count_operations(const Code& code) {
  OperationCount count;
  for (const Routine& routine : code.routines) {
    const Size executions = routine.executions();
    for (const Instruction& instruction : routine.body.instructions) {
      const Size before = count.total(), operations = executions * instruction.lanes;
      if (instruction.op == Op::Add || instruction.op == Op::Subtract) count.add += operations;
      if (instruction.op == Op::Multiply) count.mul += operations;
      if (is_fused(instruction.op)) count.fma += operations;
      if (instruction.lanes > 1) count.in_vectors += count.total() - before;
    }
  }
  return count;
}

Size count_barriers(const Code& code) { return barriers_in(code.statements); }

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
      add(code.buffers[argument.buffer].storage, code.buffers[argument.buffer].offset);
    for (const Loop& loop : routine.loops) add(loop.variable, loop.extent, loop.step);
    for (const Pointer& pointer : routine.pointers)
      add(pointer.argument, to_string(pointer.offset));
    for (const Instruction& each : routine.body.instructions)
      add(each.op, each.lanes, each.operands, each.address.pointer, each.address.offset,
          each.immediate, each.shuffle);
  }
  for (const auto& [launch, count] :
       code.grid ? launches_of(*code.grid) : std::vector<CountedLaunch>{}) {
    add(launch->units, launch->threads, launch->shared_length, launch->stages.size());
  }
  return hash;
}

double rounded(const Real& value, Precision precision) {
  const bool single = precision == Precision::F32;
  const Real largest =
      single ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  if (!(abs(value) <= largest)) {
    throw BadInput(
        fmt::format("the formula needs the constant {}, which is too large for {}",
                    to_string(value, 3), name_of(precision)),
        single ? "use --precision f64, or scale the formula down" : "scale the formula down");
  }
  return (single ? static_cast<float>(value) : static_cast<double>(value)) + 0.0;
}

}  // namespace volute
