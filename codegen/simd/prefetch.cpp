#include "codegen/simd/prefetch.hpp"

#include <cstdlib>
#include <limits>
#include <map>
#include <set>

namespace volute {
namespace {

/// About as many instructions as run while a line comes from memory.
constexpr Size instructions_ahead = 250;
/// The hardware finds a stream of at least so many bytes.
constexpr Size shortest_stream = 4096;

/// The bytes from a pointer to where it is some iterations later; 0 if it needs no prefetch.
Size lookahead(const Routine& routine, const Pointer& pointer, Size real) {
  if (pointer.column || !routine.arguments[pointer.argument].cold) return 0;
  const Size wanted = ceil_div(instructions_ahead, count_of(routine.body.instructions));
  Size inner = 1;
  for (auto loop = routine.loops.rbegin(); loop != routine.loops.rend(); ++loop) {
    const Size stride = pointer.offset.stride(loop->variable) * loop->step * real;
    if (std::abs(stride) <= Caches::line_bytes &&
        std::abs(stride) * loop->trips() >= shortest_stream)
      return 0;
    // The last trips of a loop look ahead in vain, so they must be few.
    const Size trips = ceil_div(wanted, inner);
    if (4 * trips <= loop->trips()) return trips * stride;
    inner *= loop->trips();
  }
  return 0;
}

}  // namespace

void prefetch_next_array(Routine& routine, BufferId side, const Code& code) {
  const Size bytes = code.buffers[side].map.value().length * bytes_of(code.target.precision);
  if (bytes > std::numeric_limits<int>::max()) return;
  std::vector<Instruction> body;
  std::vector<Node> places;
  std::set<std::pair<int, Size>> lines;
  for (Instruction instruction : routine.body.instructions) {
    for (Node& operand : instruction.operands)
      operand = operand == no_node ? no_node : places[operand];
    places.push_back(static_cast<Node>(body.size()));
    body.push_back(instruction);
    const Address address = instruction.address;
    if (accesses_memory(instruction.op) && !address.is_in_table() &&
        routine.arguments[routine.pointers[address.pointer].argument].buffer == side &&
        lines.emplace(address.pointer, floor_div(address.offset, code.target.line())).second)
      body.push_back({.op = Op::Prefetch,
                      .lanes = 1,
                      .address = address,
                      .immediate = static_cast<int>(bytes)});
  }
  routine.body.instructions = std::move(body);
}

void add_prefetches(Routine& routine, const Target& target) {
  // One address for each pointer and line.
  std::map<std::pair<int, Size>, Address> lines;
  for (const Instruction& instruction : routine.body.instructions) {
    const Address address = instruction.address;
    if (accesses_memory(instruction.op) && !address.is_in_table())
      lines.try_emplace({address.pointer, floor_div(address.offset, target.line())}, address);
  }
  std::vector<Instruction> prefetches;
  for (const auto& [line, address] : lines) {
    const Size bytes =
        lookahead(routine, routine.pointers[address.pointer], bytes_of(target.precision));
    // Pointers that run backwards are left to the hardware.
    if (bytes > 0 && bytes <= std::numeric_limits<int>::max())
      prefetches.push_back({.op = Op::Prefetch,
                            .lanes = 1,
                            .address = address,
                            .immediate = static_cast<int>(bytes)});
  }
  routine.body.instructions.insert(routine.body.instructions.end(), prefetches.begin(),
                                   prefetches.end());
}

}  // namespace volute
