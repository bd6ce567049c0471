#include "codegen/simd/prefetch.hpp"

#include <cstdlib>
#include <limits>
#include <map>

namespace volute {
namespace {

/// The hardware finds a stream of at least so many bytes.
constexpr Size shortest_stream = 4096;

/// The bytes from a pointer to where it is some iterations later; 0 if it needs no prefetch.
Size lookahead(const Routine& routine, const Pointer& pointer, Size real, Size instructions_ahead) {
  if (pointer.is_listed() || !routine.arguments[pointer.argument].cold) return 0;
  const Size wanted = ceil_div(instructions_ahead, count_of(routine.body.instructions));
  Size inner = 1;
  for (auto loop = routine.loops.rbegin(); loop != routine.loops.rend(); ++loop) {
    if (pointer.runs.depends_on(loop->variable)) return 0;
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

/// A prefetch for each line that the body accesses, as many bytes ahead as `bytes_ahead` gives for
/// its pointer, if that is positive.
template <class Distance>
std::vector<Instruction> prefetches_for(const Routine& routine, const Target& target,
                                        Distance bytes_ahead) {
  std::map<std::pair<int, Size>, const Instruction*> lines;
  for (const Instruction& instruction : routine.body.instructions) {
    const Address address = instruction.address;
    if (accesses_memory(instruction.op) && !address.is_in_table())
      lines.try_emplace(
          {address.pointer,
           floor_div(address.offset *
                         bytes_of(instruction.converts() ? instruction.stored : target.precision),
                     target.line_bytes())},
          &instruction);
  }
  std::vector<Instruction> prefetches;
  for (const auto& [line, access] : lines) {
    const Address address = access->address;
    const Size bytes = bytes_ahead(routine.pointers[address.pointer]);
    if (bytes > 0 && bytes <= std::numeric_limits<int>::max())
      prefetches.push_back({.op = Op::Prefetch,
                            .lanes = 1,
                            .address = address,
                            .immediate = static_cast<int>(bytes),
                            .stored = access->stored});
  }
  return prefetches;
}

/// At even distances, because Clang keeps our order, and prefetches in one burst stall the loop.
void spread_over(BasicBlock& block, const std::vector<Instruction>& prefetches) {
  std::vector<Instruction> body;
  std::vector<Node> places;
  std::size_t placed = 0;
  for (Instruction instruction : block.instructions) {
    const std::size_t due = (places.size() + 1) * prefetches.size() / block.instructions.size();
    while (placed < due) body.push_back(prefetches[placed++]);
    for (Node& operand : instruction.operands)
      operand = operand == no_node ? no_node : places[operand];
    places.push_back(static_cast<Node>(body.size()));
    body.push_back(instruction);
  }
  block.instructions = std::move(body);
}

}  // namespace

void add_prefetches(Routine& routine, const Schedule& schedule, const Code& code) {
  const Target& target = code.target;
  const Size ahead =
      schedule.amount(Parameter::Prefetch, target.machine->caches.latency_in_instructions);
  const auto bytes_ahead = [&](const Pointer& pointer) {
    const Buffer& buffer = code.program.buffers[routine.arguments[pointer.argument].buffer];
    return lookahead(routine, pointer, bytes_of(buffer.type), ahead);
  };
  spread_over(routine.body, prefetches_for(routine, target, bytes_ahead));
}

void prefetch_next_array(Routine& routine, BufferId side, const Code& code) {
  const Size bytes =
      code.program.buffers[side].map.value().length * bytes_of(code.program.buffers[side].type);
  const auto bytes_ahead = [&](const Pointer& pointer) {
    return routine.arguments[pointer.argument].buffer == side ? bytes : 0;
  };
  spread_over(routine.body, prefetches_for(routine, code.target, bytes_ahead));
}

}  // namespace volute
