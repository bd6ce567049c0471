// The encoding of each instruction in NEON. Arithmetic on fewer lanes than a vector has is done on
// all of them, and no operand can be in memory.
#include <asmjit/arm/a64globals.h>

#include "codegen/jit/asmjit/encoder.hpp"
#include "formula/error.hpp"

namespace volute::jit {
namespace {

using Neon = asmjit::a64::Inst;

constexpr std::array<int, 3> one_operand{0, -1, -1}, two_operands{0, 1, -1};

Encoding neon_shuffle(const Instruction& instruction, int real_bytes) {
  switch (instruction.shuffle) {
    case ShuffleKind::InterleaveLow: return {Neon::kIdZip1_v, two_operands};
    case ShuffleKind::InterleaveHigh: return {Neon::kIdZip2_v, two_operands};
    case ShuffleKind::InterleaveEven: return {Neon::kIdTrn1_v, two_operands};
    case ShuffleKind::InterleaveOdd: return {Neon::kIdTrn2_v, two_operands};
    case ShuffleKind::EvenLanes: return {Neon::kIdUzp1_v, two_operands};
    case ShuffleKind::OddLanes: return {Neon::kIdUzp2_v, two_operands};
    case ShuffleKind::LowHalves:
      return {.mnemonic = Neon::kIdZip1_v, .order = two_operands, .lane_bytes = 8};
    case ShuffleKind::HighHalves:
      return {.mnemonic = Neon::kIdZip2_v, .order = two_operands, .lane_bytes = 8};
    case ShuffleKind::SwapNeighbours: return {Neon::kIdRev64_v, one_operand};
    case ShuffleKind::Slide:
      return {.mnemonic = Neon::kIdExt_v,
              .order = two_operands,
              .immediate = instruction.immediate * real_bytes,
              .lane_bytes = 1};
    case ShuffleKind::Insert:
      return {.mnemonic = Neon::kIdIns_v,
              .order = two_operands,
              .overwrites = true,
              .immediate = instruction.immediate};
    default: throw std::logic_error("a shuffle is not one of NEON");
  }
}

Encoding neon_encoding(const Instruction& instruction, int real_bytes) {
  switch (instruction.op) {
    case Op::Add: return {Neon::kIdFadd_v, two_operands};
    case Op::Subtract: return {Neon::kIdFsub_v, two_operands};
    case Op::Multiply: return {Neon::kIdFmul_v, two_operands};
    case Op::Negate: return {Neon::kIdFneg_v, one_operand};
    case Op::MultiplyAdd: return {Neon::kIdFmla_v, {2, 0, 1}, true};
    case Op::NegatedMultiplyAdd: return {Neon::kIdFmls_v, {2, 0, 1}, true};
    case Op::Divide: return {Neon::kIdFdiv_v, two_operands};
    case Op::SquareRoot: return {Neon::kIdFsqrt_v, one_operand};
    case Op::Minimum: return {Neon::kIdFminnm_v, two_operands};
    case Op::Maximum: return {Neon::kIdFmaxnm_v, two_operands};
    case Op::And: return {.mnemonic = Neon::kIdAnd_v, .order = two_operands, .lane_bytes = 1};
    case Op::AndNot: return {.mnemonic = Neon::kIdBic_v, .order = {1, 0, -1}, .lane_bytes = 1};
    case Op::Or: return {.mnemonic = Neon::kIdOrr_v, .order = two_operands, .lane_bytes = 1};
    case Op::Xor: return {.mnemonic = Neon::kIdEor_v, .order = two_operands, .lane_bytes = 1};
    case Op::ShiftLeft: return {.mnemonic = Neon::kIdShl_v, .immediate = instruction.immediate};
    case Op::ShiftRight: return {.mnemonic = Neon::kIdUshr_v, .immediate = instruction.immediate};
    case Op::Less: return {Neon::kIdFcmgt_v, {1, 0, -1}};
    case Op::Equal: return {Neon::kIdFcmeq_v, two_operands};
    case Op::Select:
      return {.mnemonic = Neon::kIdBsl_v, .order = {0, 1, 2}, .overwrites = true, .lane_bytes = 1};
    case Op::Shuffle: return neon_shuffle(instruction, real_bytes);
    default: throw std::logic_error("an instruction is not one of NEON");
  }
}

/// A lookup in two vectors would need them in neighbouring registers. So tbl takes the bytes of the
/// first, and tbx then adds those of the second: it keeps a byte whose number is out of range.
Node neon_permutation(const Instruction& instruction, Selection& selection) {
  constexpr int bytes = 16;
  const Node a = instruction.operands[0], b = instruction.operands[1];
  const int real = selection.real_bytes();
  const auto numbers_from = [&](Size first) {
    std::vector<Size> numbers;
    for (int byte = 0; byte < bytes; ++byte) {
      const Size number =
          static_cast<Size>(selection.lanes_of(instruction)[byte / real]) * real + byte % real;
      numbers.push_back(a == b ? number % bytes : number - first);
    }
    return selection.integers(numbers, 1);
  };
  const auto look_up = [&](std::array<Node, 3> operands, const Encoding& encoding) {
    return selection.add({VectorOperation::Kind::Compute, bytes, operands, {}, {encoding}});
  };
  const Node part = look_up({a, numbers_from(0), no_node},
                            {.mnemonic = Neon::kIdTbl_v, .order = two_operands, .lane_bytes = 1});
  if (a == b) return part;
  return look_up(
      {part, b, numbers_from(bytes)},
      {.mnemonic = Neon::kIdTbx_v, .order = {0, 1, 2}, .overwrites = true, .lane_bytes = 1});
}

}  // namespace

Node select_for_aarch64(const Instruction& instruction, Selection& selection) {
  if (instruction.converts()) return convert_on_aarch64(instruction, selection);
  if (instruction.op == Op::Permute) return neon_permutation(instruction, selection);
  // Not all of these have a form for one real.
  return selection.add(
      {VectorOperation::Kind::Compute,
       is_nonlinear(instruction.op) ? least_vector_bytes : selection.bytes_for(instruction.lanes),
       instruction.operands,
       {},
       {neon_encoding(instruction, selection.real_bytes())}});
}

}  // namespace volute::jit
