#include "codegen/simd/registers/cursors.hpp"

#include <set>

#include "codegen/simd/registers/frame.hpp"

namespace volute {

std::vector<Address> rows_in_reach(const Routine& routine, const Code& code) {
  std::set<Address> all;
  for (const Instruction& each : routine.body.instructions) {
    if (accesses_memory(each.op)) all.insert(each.address);
  }
  std::vector<Address> rows;
  for (const Address& address : all) {
    if (rows.empty() || rows.back().pointer != address.pointer ||
        address.offset - rows.back().offset > code.target.isa->reach)
      rows.push_back(address);
  }
  return rows;
}

std::vector<Address> cursors_of(const Routine& routine, const Code& code) {
  // Of 13 registers, the rest count the loops, or hold the values of scalar code.
  const std::size_t most = code.target.isa->gathers ? 11 : 4;
  const auto is_plain = [](const Pointer& each) { return each.runs == 0; };
  if (!code.target.isa->microcontroller || routine.loops.empty() ||
      routine.loops.back().overlaps() || threaded_loop(routine.loops) != nullptr ||
      routine.index_table || !std::ranges::all_of(routine.pointers, is_plain) ||
      stands_apart(routine, code))
    return {};
  std::vector<Address> rows = rows_in_reach(routine, code);
  if (rows.size() > most) rows.clear();
  return rows;
}

}  // namespace volute
