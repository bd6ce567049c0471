#include "codegen/jit/codelet.hpp"

#include <algorithm>

#include "codegen/jit/vector_registers.hpp"

namespace volute::jit {
namespace {

/// An address that takes work, as one from a table of indices does, is computed again after so many
/// steps without a use. It would otherwise hold a register for long.
constexpr Size longest_wait = 12;

void emit_step(const Step& step, Place place, int depth, Builder& builder) {
  Procedure& procedure = builder.procedure();
  const VectorOperation& operation = step.operation;
  if (step.home) place.offset += step.home->offset;
  builder.emit_at(depth, {.opcode = Opcode::Vector,
                          .place = place,
                          .number = static_cast<int>(procedure.vectors.size())});
  procedure.vectors.push_back(operation);
  if (operation.result == no_register) return;
  procedure.used_vectors |= std::uint64_t{1} << operation.result;
  procedure.vector_bytes = std::max(procedure.vector_bytes, operation.bytes);
}

}  // namespace

void lower_codelet(const ir::RunCodelet& codelet, int own_depth, Builder& builder,
                   Evaluator& evaluate, Unit& unit) {
  if (unit.checkpoint) unit.checkpoint();
  const Selection selection(codelet.block, codelet.target, unit.select);
  const Affine pool = unit.address_of(selection.pool());
  const auto address_of = [&](int pointer) {
    return pointer == Home::pool     ? pool
           : pointer == Home::spills ? Affine::of(region::vector_spills)
                                     : evaluate(codelet.pointers.at(pointer));
  };
  const auto depth_for = [&](int pointer) {
    return std::max(own_depth, builder.depth_of(address_of(pointer)));
  };
  const Allocation allocation = allocate_vectors(
      selection, [&](int pointer) { return depth_for(pointer) < builder.depth(); });
  builder.procedure().spill_bytes =
      std::max(builder.procedure().spill_bytes, allocation.spill_bytes);

  std::map<int, Place> before_loops;
  for (const Step& step : allocation.hoisted) {
    const int pointer = step.home.value().pointer, depth = depth_for(pointer);
    if (!before_loops.contains(pointer))
      before_loops[pointer] = builder.place_at(depth, address_of(pointer));
    emit_step(step, before_loops[pointer], depth, builder);
  }

  struct Known {
    Place place;
    Size expires;
  };
  std::map<int, Known> known{{Home::spills, {{region::vector_spills}, count_of(allocation.steps)}}};
  for (Size now = 0; now < count_of(allocation.steps); ++now) {
    const Step& step = allocation.steps[now];
    if (!step.home) {
      emit_step(step, {}, builder.depth(), builder);
      continue;
    }
    const auto [entry, is_new] = known.try_emplace(step.home->pointer);
    auto& [place, expires] = entry->second;
    if (is_new || now > expires) place = builder.place_of(address_of(step.home->pointer));
    expires = place.index == no_register ? count_of(allocation.steps) : now + longest_wait;
    emit_step(step, place, builder.depth(), builder);
  }
}

}  // namespace volute::jit
