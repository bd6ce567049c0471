#include "codegen/c/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "codegen/c/intrinsics.hpp"
#include "codegen/simd/registers/liveness.hpp"
#include "formula/error.hpp"

namespace volute {
namespace {

// A float's products are exact as doubles, so its multiply-adds are as good as fused.
constexpr std::string_view interpreter_source =
    R"(#if !VOLUTE_OPTIMISED && !defined(VOLUTE_RUN_F{bits})
#define VOLUTE_RUN_F{bits}
/* Without optimisation, each value of a long stage would get a place of its own on the stack. The
 * stage is then run from a list of its instructions. A step is an operation, the slot of a vector,
 * and either the slots of three operands, or a place, an offset and a number of lanes. */
VOLUTE_HELPER void volute_run_f{bits}(const ptrdiff_t *step, ptrdiff_t steps, const {real} *const *places,
    {real} *slots, int lanes) {{
  for (; steps > 0; --steps, step += 5) {{
    {real} *const v = slots + lanes * step[1], result[{most_lanes}];
    if (step[0] <= 3) {{
      {real} *const p = ({real} *)(uintptr_t)places[step[2]] + step[3];
      for (int i = 0; i < lanes; ++i) {{
        switch (step[0]) {{
          case 0: if (i < step[4]) p[i] = v[i]; break;
          case 1: v[i] = i < step[4] ? p[i] : 0; break;
          case 2: v[i] = i < step[4] ? p[i & ~1] : 0; break;
          case 3: v[i] = p[0]; break;
        }}
      }}
      continue;
    }}
    for (int i = 0; i < lanes; ++i) {{
      if (step[0] == 4) {{ /* a permutation, whose lanes are listed at place 0 */
        const int lane = (int)places[0][step[4] + i];
        result[i] = slots[lanes * step[2 + lane / lanes] + lane % lanes];
        continue;
      }}
      const double a = slots[lanes * step[2] + i], b = slots[lanes * step[3] + i];
      const {real} *const c = slots + lanes * step[4] + i;
      switch (step[0]) {{
        case 5: result[i] = ({real})(a + b); break;
        case 6: result[i] = ({real})(a - b); break;
        case 7: result[i] = ({real})(a * b); break;
        case 8: result[i] = ({real})-a; break;
        case 9: result[i] = ({real})(a * b + *c); break;
        case 10: result[i] = ({real})(a * b - *c); break;
        case 11: result[i] = ({real})(-a * b + *c); break;
        case 12: result[i] = ({real})(-a * b - *c); break;
        default: result[i] = ({real})(a * b + (i % 2 ? *c : -*c));
      }}
    }}
    for (int i = 0; i < lanes; ++i) v[i] = result[i];
  }}
}}
#endif
)";

constexpr std::string_view chain_source =
    R"(#if !VOLUTE_OPTIMISED && !defined(VOLUTE_RUN_CHAIN_F{bits})
#define VOLUTE_RUN_CHAIN_F{bits}
/* The same with the further steps of Maps, and with the loads and stores of other types. */
VOLUTE_HELPER void volute_run_chain_f{bits}(const ptrdiff_t *step, ptrdiff_t steps,
                                        const {real} *const *places, {real} *slots, int lanes) {{
  for (; steps > 0; --steps, step += 5) {{
    if (step[0] < {first}) volute_run_f{bits}(step, 1, places, slots, lanes);
    for (int i = 0; step[0] >= {first} && i < lanes; ++i) {{
      {real} *const v = slots + lanes * step[1] + i;
      const int moves = step[0] >= {first_access};
      void *const p = moves ? (void *)(uintptr_t)places[step[2]] : NULL;
      const {real} a = moves ? *v : slots[lanes * step[2] + i], b = moves ? 0 : slots[lanes * step[3] + i];
      switch (moves && i >= step[4] ? -1 : step[0]) {{
{cases}      }}
    }}
  }}
}}
#endif
)";

/// In the order of the interpreter's cases.
constexpr std::array interpreted_ops{Op::Store,
                                     Op::Load,
                                     Op::LoadDuplicated,
                                     Op::Broadcast,
                                     Op::Permute,
                                     Op::Add,
                                     Op::Subtract,
                                     Op::Multiply,
                                     Op::Negate,
                                     Op::MultiplyAdd,
                                     Op::MultiplySubtract,
                                     Op::NegatedMultiplyAdd,
                                     Op::NegatedMultiplySubtract,
                                     Op::MultiplyAlternate};

/// The cases of the second interpreter follow: the operations from Divide to Select, and then a
/// load and a store for each type.
constexpr Size first_chain_case = interpreted_ops.size();
constexpr Size first_access_case =
    first_chain_case + static_cast<int>(Op::Select) - static_cast<int>(Op::Divide) + 1;

Size case_of(Op op, ScalarType stored = ScalarType::Void) {
  if (stored != ScalarType::Void)
    return first_access_case + 2 * Size{number_of(stored)} + (op == Op::Store ? 1 : 0);
  if (is_nonlinear(op))
    return first_chain_case + static_cast<int>(op) - static_cast<int>(Op::Divide);
  const auto* const found = std::ranges::find(interpreted_ops, op);
  ensure(found != interpreted_ops.end(), "the interpreter has a case for each operation");
  return found - interpreted_ops.begin();
}

/// For each lane of a slot, a lane of the first operand's slot or, after those, of the second's.
std::vector<double> slot_sources(const Instruction& instruction, const ir::RunCodelet& codelet,
                                 Size slot_lanes) {
  std::vector<double> all;
  for (const auto& [operand, lane] : lane_sources(instruction, codelet.block, codelet.target))
    all.push_back(static_cast<double>(operand * slot_lanes + lane));
  all.resize(slot_lanes);
  return all;
}

}  // namespace

bool needs_listing(const ir::RunCodelet& codelet) {
  // A scalar value or a pointer takes up to 8 bytes. Intrinsics take hundreds each, and MinGW's GCC
  // does not even align them.
  constexpr Size most_variables = 1024;
  return !codelet.target.is_gpu() && !codelet.target.is_fixed_point() &&
         !codelet.target.isa->microcontroller &&
         (codelet.target.lanes() > 1 ||
          count_of(codelet.block.instructions) + count_of(codelet.pointers) > most_variables);
}

void emit_listing(const ir::RunCodelet& codelet,
                  const std::function<std::string(const ir::Expr&)>& text_of, CWriter& writer) {
  const BasicBlock& block = codelet.block;
  const Precision precision = codelet.target.precision;
  const Slots slots = assign_slots(block);
  const Size lanes = widest_lanes(block, codelet.target);
  // Place 0 has the constants, and the lanes that permutations take.
  std::vector<std::string> steps, data, places{"NULL"};
  std::map<int, Size> numbers;
  for (const auto& [pointer, address] : codelet.pointers) {
    numbers[pointer] = count_of(places);
    const bool converts = address->type.scalar != precision;
    places.push_back(converts ? fmt::format("(const {} *)(uintptr_t)({})", c_name_of(precision),
                                            text_of(address))
                              : text_of(address));
  }
  // By their spelling, because as numbers a zero and the mask of the sign bit are equal.
  std::map<std::vector<std::string>, Size> offsets;
  const auto offset_of = [&](const std::vector<double>& values) {
    std::vector<std::string> literals;
    literals.reserve(values.size());
    for (const double value : values) literals.push_back(c_literal(value, precision));
    const auto [known, is_new] = offsets.try_emplace(literals, count_of(data));
    if (is_new) data.insert(data.end(), literals.begin(), literals.end());
    return known->second;
  };
  for (Node node = 0; node < count_of(block.instructions); ++node) {
    const Instruction& each = block.instructions[node];
    const auto operand = [&](int i) {
      return slots.of[each.operands.at(each.operands.at(i) == no_node ? 0 : i)];
    };
    const auto add = [&](Op op, Size a, Size b, Size c) {
      steps.push_back(fmt::format("{},{},{},{},{}", case_of(op, each.stored),
                                  op == Op::Store ? operand(0) : slots.of[node], a, b, c));
    };
    if (each.op == Op::Constant) {
      const std::vector<double>& values = block.constants[each.immediate];
      add(values.size() == 1 ? Op::Broadcast : Op::Load, 0, offset_of(values), count_of(values));
    } else if (accesses_memory(each.op)) {
      if (each.op != Op::Prefetch)
        add(each.op, numbers.at(each.address.pointer), each.address.offset, each.lanes);
    } else if (moves_lanes(each.op)) {
      add(Op::Permute, operand(0), operand(1), offset_of(slot_sources(each, codelet, lanes)));
    } else if (each.op == Op::ShiftLeft || each.op == Op::ShiftRight) {
      add(each.op, operand(0), operand(0), each.immediate);
    } else {
      add(each.op, operand(0), operand(1), operand(2));
    }
  }
  const std::string_view real = c_name_of(precision);
  writer.array("static const ptrdiff_t steps[]", steps);
  if (!data.empty()) {
    writer.array(fmt::format("static const {} data[]", real), data);
    places.front() = "data";
  }
  writer.line("{} slots[{}*{}];", real, slots.count, lanes);
  writer.array(fmt::format("const {} *const places[]", real), places);
  const bool is_chain = std::ranges::any_of(block.instructions, [](const Instruction& each) {
    return is_nonlinear(each.op) || each.converts();
  });
  writer.line("volute_run_{}{}(steps, {}, places, slots, {});", is_chain ? "chain_" : "",
              name_of(precision), steps.size(), lanes);
}

std::string listing_interpreter(Precision precision) {
  using fmt::arg;
  Size most_lanes = 1;
  for (const Isa& isa : all_isas())
    most_lanes = std::max(most_lanes, Target{&isa, precision}.lanes());
  return fmt::format(fmt::runtime(interpreter_source), arg("bits", 8 * bytes_of(precision)),
                     arg("real", c_name_of(precision)), arg("most_lanes", most_lanes));
}

// Each case is its instruction in scalar C.
std::string chain_interpreter(Precision precision) {
  using fmt::arg;
  const Intrinsics scalar({&find_isa("scalar"), precision});
  std::string cases;
  const auto add = [&](const Instruction& each) {
    std::string text =
        scalar.expression(each, {}, {"a", "b", "slots[lanes * step[4] + i]"}, "",
                          fmt::format("(({} *)p)[step[3] + i]", c_name_of(each.stored)));
    boost::replace_all(text, "0x0", "step[4]");
    cases += fmt::format("        case {}: {}{}; break;\n", case_of(each.op, each.stored),
                         each.op == Op::Store ? "" : "*v = ", text);
  };
  for (auto op = static_cast<int>(Op::Divide); op <= static_cast<int>(Op::Select); ++op)
    add({static_cast<Op>(op), 1});
  for (const ScalarType type : stored_types) {
    for (const Op op : {Op::Load, Op::Store}) add({.op = op, .lanes = 1, .stored = type});
  }
  return fmt::format(fmt::runtime(chain_source), arg("bits", 8 * bytes_of(precision)),
                     arg("real", c_name_of(precision)), arg("first", first_chain_case),
                     arg("first_access", first_access_case), arg("cases", cases));
}

}  // namespace volute
