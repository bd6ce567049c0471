#include "codegen/c/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "codegen/simd/liveness.hpp"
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
    const ptrdiff_t *strides, {real} *slots, int lanes) {{
  for (; steps > 0; --steps, step += 5) {{
    {real} *const v = slots + lanes * step[1], result[{most_lanes}];
    if (step[0] <= 3) {{
      {real} *const p = ({real} *)(uintptr_t)places[step[2]] +
          (strides ? step[3] / 2 * strides[step[2]] + step[3] % 2 : step[3]);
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

Size case_of(Op op) {
  const auto* const found = std::find(interpreted_ops.begin(), interpreted_ops.end(), op);
  ensure(found != interpreted_ops.end(), "the interpreter has a case for each operation");
  return found - interpreted_ops.begin();
}

class Lister {
 public:
  Lister(const BasicBlock& block, const Target& target)
      : block_(block),
        slots_(assign_slots(block)),
        block_lanes_(target.block_lanes()),
        shuffles_(target.lanes() > 1 ? target.isa->shuffles(block_lanes_) : std::vector<Shuffle>{}),
        listing_{.slots = slots_.count, .lanes = widest_lanes(block, target)} {}

  Listing run(const std::function<Address(const Address&)>& locate) {
    for (Node node = 0; node < count_of(block_.instructions); ++node) {
      const Instruction& instruction = block_.instructions[node];
      const Op op = instruction.op;
      if (op == Op::Prefetch) continue;
      const auto operand = [&](int i) {
        const Node given = instruction.operands.at(i);
        return slots_.of[given == no_node ? instruction.operands[0] : given];
      };
      const int slot = op == Op::Store ? operand(0) : slots_.of[node];
      if (op == Op::Constant) {
        const std::vector<double>& values = block_.constants[instruction.immediate];
        listing_.steps.push_back({case_of(values.size() == 1 ? Op::Broadcast : Op::Load), slot, 0,
                                  offset_of(values), count_of(values)});
      } else if (accesses_memory(op)) {
        const auto [place, offset] = locate(instruction.address);
        listing_.steps.push_back({case_of(op), slot, place, offset, instruction.lanes});
      } else if (op >= Op::Shuffle) {
        listing_.steps.push_back(
            {case_of(Op::Permute), slot, operand(0), operand(1), offset_of(lanes_of(instruction))});
      } else {
        listing_.steps.push_back({case_of(op), slot, operand(0), operand(1), operand(2)});
      }
    }
    return std::move(listing_);
  }

 private:
  Size offset_of(const std::vector<double>& values) {
    const auto [known, is_new] = offsets_.try_emplace(values, count_of(listing_.data));
    if (is_new) listing_.data.insert(listing_.data.end(), values.begin(), values.end());
    return known->second;
  }

  /// For each lane of the result, a lane of the first operand or, after those, of the second.
  [[nodiscard]] std::vector<double> lanes_of(const Instruction& instruction) const {
    const Size lanes = instruction.lanes;
    const std::vector<Size> sources = lane_sources(instruction);
    // Taking half of a vector reads beyond the lanes of the result.
    const Size second = instruction.op == Op::HighHalf ? 2 * lanes : lanes;
    std::vector<double> all(listing_.lanes);
    std::transform(sources.begin(), sources.end(), all.begin(), [&](Size source) {
      const Size lane = source / second * listing_.lanes + source % second;
      return static_cast<double>(lane);
    });
    return all;
  }

  /// The same, where the second operand's lanes start at the number of the instruction's own.
  [[nodiscard]] std::vector<Size> lane_sources(const Instruction& instruction) const {
    const Size lanes = instruction.lanes, blocks = lanes / block_lanes_;
    const int bits = instruction.immediate;
    const Shuffle* shuffle = instruction.op == Op::Shuffle ? &shuffle_of(instruction) : nullptr;
    const auto source_of = [&](Size lane) -> Size {
      const Size block = lane / block_lanes_, within = lane % block_lanes_;
      if (shuffle != nullptr) {
        const Size source = shuffle->pattern[within];
        return source / block_lanes_ * lanes + block * block_lanes_ + source % block_lanes_;
      }
      switch (instruction.op) {
        case Op::Permute: return static_cast<Size>(block_.constants[bits][lane]);
        case Op::HighHalf: return lanes + lane;
        case Op::JoinHalves: return 2 * lane < lanes ? lane : lane + lanes / 2;
        case Op::SelectBlocks:
          return within + block_lanes_ * (blocks == 2 ? bits >> 4 * block & 3
                                                      : (bits >> 2 * block & 3) + block / 2 * 4);
        default: return lane;
      }
    };
    std::vector<Size> sources(lanes);
    for (Size lane = 0; lane < lanes; ++lane) sources[lane] = source_of(lane);
    return sources;
  }

  [[nodiscard]] const Shuffle& shuffle_of(const Instruction& instruction) const {
    const auto found = std::find_if(shuffles_.begin(), shuffles_.end(), [&](const Shuffle& each) {
      const int mask = each.bits_per_block == 0 ? ~0 : (1 << each.bits_per_block) - 1;
      return each.kind == instruction.shuffle && each.immediate == (instruction.immediate & mask);
    });
    ensure(found != shuffles_.end(), "a shuffle is one of its instruction set's");
    return *found;
  }

  const BasicBlock& block_;
  Slots slots_;
  Size block_lanes_;
  std::vector<Shuffle> shuffles_;
  Listing listing_;
  std::map<std::vector<double>, Size> offsets_;
};

}  // namespace

bool needs_listing(const Routine& routine, const Target& target) {
  // A scalar value or a pointer takes up to 8 bytes. Intrinsics take hundreds each, and MinGW's GCC
  // does not even align them.
  constexpr Size most_variables = 1024;
  return target.lanes() > 1 ||
         count_of(routine.body.instructions) + count_of(routine.pointers) > most_variables;
}

Listing listing_of(const BasicBlock& block, const Target& target,
                   const std::function<Address(const Address&)>& locate) {
  return Lister(block, target).run(locate);
}

std::string listing_interpreter(Precision precision) {
  using fmt::arg;
  Size most_lanes = 1;
  for (const Isa& isa : all_isas())
    most_lanes = std::max(most_lanes, Target{&isa, precision}.lanes());
  return fmt::format(fmt::runtime(interpreter_source), arg("bits", 8 * bytes_of(precision)),
                     arg("real", precision == Precision::F64 ? "double" : "float"),
                     arg("most_lanes", most_lanes));
}

}  // namespace volute
