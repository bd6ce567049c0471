// The encodings of each instruction in SSE2, AVX2 and AVX-512. Scalar code takes those of SSE2.
#include <asmjit/x86.h>

#include <algorithm>

#include "codegen/jit/asmjit/encoder.hpp"

namespace volute::jit {
namespace {

namespace Id = asmjit::x86::Inst;

class X86Selector {
 public:
  X86Selector(const Instruction& instruction, Selection& selection)
      : instruction_(instruction),
        selection_(selection),
        real_(selection.real_bytes()),
        has_avx_(selection.target().isa->vector_bytes > xmm_bytes),
        has_avx512_(selection.target().isa->vector_bytes > 2 * Size{xmm_bytes}),
        node_{VectorOperation::Kind::Compute, selection.bytes_for(instruction.lanes),
              instruction.operands} {}

  Node select() {
    switch (instruction_.op) {
      case Op::Add:
        arithmetic({Id::kIdAddps, Id::kIdAddpd, Id::kIdAddss, Id::kIdAddsd},
                   {Id::kIdVaddps, Id::kIdVaddpd, Id::kIdVaddss, Id::kIdVaddsd});
        break;
      case Op::Subtract:
        arithmetic({Id::kIdSubps, Id::kIdSubpd, Id::kIdSubss, Id::kIdSubsd},
                   {Id::kIdVsubps, Id::kIdVsubpd, Id::kIdVsubss, Id::kIdVsubsd});
        break;
      case Op::Multiply:
        arithmetic({Id::kIdMulps, Id::kIdMulpd, Id::kIdMulss, Id::kIdMulsd},
                   {Id::kIdVmulps, Id::kIdVmulpd, Id::kIdVmulss, Id::kIdVmulsd});
        break;
      case Op::Negate:
        node_.operands[1] = selection_.reals({-0.0}, vector_bytes());
        binary(has_avx_ ? Forms{Id::kIdVxorps, Id::kIdVxorpd} : Forms{Id::kIdXorps, Id::kIdXorpd},
               true);
        break;
      case Op::Divide:
        binary(has_avx_ ? Forms{Id::kIdVdivps, Id::kIdVdivpd, Id::kIdVdivss, Id::kIdVdivsd}
                        : Forms{Id::kIdDivps, Id::kIdDivpd, Id::kIdDivss, Id::kIdDivsd},
               false);
        break;
      case Op::SquareRoot:
        add(packed({Id::kIdSqrtps, Id::kIdSqrtpd}, {Id::kIdVsqrtps, Id::kIdVsqrtpd}), {0, -1, -1},
            false);
        break;
      case Op::Minimum:
        binary(packed({Id::kIdMinps, Id::kIdMinpd}, {Id::kIdVminps, Id::kIdVminpd}), false);
        break;
      case Op::Maximum:
        binary(packed({Id::kIdMaxps, Id::kIdMaxpd}, {Id::kIdVmaxps, Id::kIdVmaxpd}), false);
        break;
      case Op::And:
        binary(packed({Id::kIdAndps, Id::kIdAndpd}, {Id::kIdVandps, Id::kIdVandpd}), true);
        break;
      case Op::AndNot:
        binary(packed({Id::kIdAndnps, Id::kIdAndnpd}, {Id::kIdVandnps, Id::kIdVandnpd}), false);
        break;
      case Op::Or:
        binary(packed({Id::kIdOrps, Id::kIdOrpd}, {Id::kIdVorps, Id::kIdVorpd}), true);
        break;
      case Op::Xor:
        binary(packed({Id::kIdXorps, Id::kIdXorpd}, {Id::kIdVxorps, Id::kIdVxorpd}), true);
        break;
      case Op::ShiftLeft:
        shift({Id::kIdPslld, Id::kIdPsllq}, {Id::kIdVpslld, Id::kIdVpsllq});
        break;
      case Op::ShiftRight:
        shift({Id::kIdPsrld, Id::kIdPsrlq}, {Id::kIdVpsrld, Id::kIdVpsrlq});
        break;
      case Op::Less:
      case Op::Equal: compare(); break;
      case Op::Select: return choose();
      case Op::Shuffle: shuffle(); break;
      case Op::Permute: permute(); break;
      case Op::HighHalf:
        node_.encodings.push_back(
            {.mnemonic = has_avx512_ ? Id::kIdVextractf32x4 : Id::kIdVextractf128, .immediate = 1});
        break;
      case Op::JoinHalves: join_halves(); break;
      case Op::SelectBlocks: select_blocks(); break;
      default: multiply_add();
    }
    return selection_.add(std::move(node_));
  }

 private:
  using Memory = Encoding::Memory;

  static constexpr int xmm_bytes = 16;

  /// The mnemonics for vectors of floats and of doubles, and any for one lane of each.
  struct Forms {
    asmjit::InstId ps;
    asmjit::InstId pd;
    asmjit::InstId ss = Id::kIdNone;
    asmjit::InstId sd = Id::kIdNone;
  };

  [[nodiscard]] int vector_bytes() const { return std::max(node_.bytes, xmm_bytes); }
  [[nodiscard]] bool has_one_source() const { return node_.operands[0] == node_.operands[1]; }

  /// Adds an encoding whose last operand may be in memory.
  Encoding& add(const Forms& forms, std::array<int, 3> order, bool overwrites, int immediate = -1) {
    const bool scalar = instruction_.lanes == 1 && forms.ss != Id::kIdNone;
    node_.encodings.push_back(
        {.mnemonic = real_ == 4 ? (scalar ? forms.ss : forms.ps) : (scalar ? forms.sd : forms.pd),
         .order = order,
         .overwrites = overwrites,
         .memory = Memory::Allowed,
         .memory_bytes = scalar ? real_ : vector_bytes(),
         .needs_alignment = !has_avx_ && !scalar,
         .broadcasts = has_avx512_ && !scalar,
         .immediate = immediate});
    return node_.encodings.back();
  }

  void binary(const Forms& forms, bool commutes, int immediate = -1) {
    add(forms, {0, 1, -1}, !has_avx_, immediate);
    if (commutes) add(forms, {1, 0, -1}, !has_avx_, immediate);
  }

  void arithmetic(const Forms& sse, const Forms& avx) {
    binary(has_avx_ ? avx : sse, instruction_.op != Op::Subtract);
  }

  [[nodiscard]] Forms packed(const Forms& sse, const Forms& avx) const {
    return has_avx_ ? avx : sse;
  }

  void shift(const Forms& sse, const Forms& avx) {
    add(packed(sse, avx), {0, -1, -1}, !has_avx_, instruction_.immediate).memory = Memory::Never;
  }

  /// AVX-512 compares into a mask register, which is then spread over the lanes.
  void compare() {
    binary(packed({Id::kIdCmpps, Id::kIdCmppd}, {Id::kIdVcmpps, Id::kIdVcmppd}), false,
           instruction_.op == Op::Less ? 1 : 0);
    if (!has_avx512_) return;
    node_.is_mask = true;
    const int bytes = node_.bytes;
    const Node mask = selection_.add(std::move(node_));
    node_ = {VectorOperation::Kind::Compute,
             bytes,
             {mask, no_node, no_node},
             {},
             {{real_ == 4 ? Id::kIdVpmovm2d : Id::kIdVpmovm2q}}};
  }

  Node choose() {
    constexpr int first_selects = 0xCA;
    if (has_avx512_) {
      add({Id::kIdVpternlogd, Id::kIdVpternlogq}, {0, 1, 2}, true, first_selects);
    } else if (has_avx_) {
      add({Id::kIdVblendvps, Id::kIdVblendvpd}, {2, 1, 0}, false).memory = Memory::Never;
    } else {
      const auto [mask, then, otherwise] = instruction_.operands;
      const auto bitwise = [&](Op op, Node a, Node b) {
        return X86Selector({op, instruction_.lanes, {a, b, no_node}}, selection_).select();
      };
      return bitwise(Op::Xor, bitwise(Op::And, bitwise(Op::Xor, then, otherwise), mask), otherwise);
    }
    return selection_.add(std::move(node_));
  }

  /// The digits of a mnemonic say which of its operands are the two factors, and which the addend.
  void multiply_add() {
#define VOLUTE_FORMS(stem) \
  Forms { Id::kId##stem##ps, Id::kId##stem##pd, Id::kId##stem##ss, Id::kId##stem##sd }
#define VOLUTE_ORDERS(stem) \
  std::array { VOLUTE_FORMS(stem##231), VOLUTE_FORMS(stem##213), VOLUTE_FORMS(stem##132) }
    static constexpr std::array table{
        VOLUTE_ORDERS(Vfmadd), VOLUTE_ORDERS(Vfmsub), VOLUTE_ORDERS(Vfnmadd),
        VOLUTE_ORDERS(Vfnmsub),
        std::array{Forms{Id::kIdVfmaddsub231ps, Id::kIdVfmaddsub231pd},
                   Forms{Id::kIdVfmaddsub213ps, Id::kIdVfmaddsub213pd},
                   Forms{Id::kIdVfmaddsub132ps, Id::kIdVfmaddsub132pd}}};
#undef VOLUTE_ORDERS
#undef VOLUTE_FORMS
    const auto& [into_addend, addend_last, factor_last] =
        table.at(static_cast<int>(instruction_.op) - static_cast<int>(Op::MultiplyAdd));
    for (const auto& [a, b] : {std::pair(0, 1), std::pair(1, 0)}) {
      add(into_addend, {2, a, b}, true);
      add(addend_last, {a, b, 2}, true);
      add(factor_last, {a, 2, b}, true);
    }
  }

  void shuffle() {
    const int bits = instruction_.immediate;
    const bool joins_low_halves =
        vector_bytes() == xmm_bytes &&
        (real_ == 8 ? instruction_.shuffle == ShuffleKind::InterleaveLow
                    : instruction_.shuffle == ShuffleKind::Select && bits == 0x44);
    switch (instruction_.shuffle) {
      case ShuffleKind::InterleaveLow:
        binary(has_avx_ ? Forms{Id::kIdVunpcklps, Id::kIdVunpcklpd}
                        : Forms{Id::kIdUnpcklps, Id::kIdUnpcklpd},
               false);
        break;
      case ShuffleKind::InterleaveHigh:
        binary(has_avx_ ? Forms{Id::kIdVunpckhps, Id::kIdVunpckhpd}
                        : Forms{Id::kIdUnpckhps, Id::kIdUnpckhpd},
               false);
        break;
      case ShuffleKind::Blend: return blend();
      default:
        binary(
            has_avx_ ? Forms{Id::kIdVshufps, Id::kIdVshufpd} : Forms{Id::kIdShufps, Id::kIdShufpd},
            false, bits);
        if (has_avx_ && has_one_source())
          add({Id::kIdVpermilps, Id::kIdVpermilpd}, {0, -1, -1}, false, bits).memory =
              Memory::Required;
    }
    if (joins_low_halves)
      node_.encodings.push_back({.mnemonic = has_avx_ ? Id::kIdVmovhps : Id::kIdMovhps,
                                 .order = {0, 1, -1},
                                 .overwrites = !has_avx_,
                                 .memory = Memory::Required,
                                 .memory_bytes = xmm_bytes / 2});
  }

  /// With an immediate it reaches only the first 16 registers, so AVX-512 takes a mask.
  void blend() {
    const int bits = instruction_.immediate;
    if (has_avx512_) {
      node_.operands[2] = selection_.integers({bits}, 2, true);
      add({Id::kIdVblendmps, Id::kIdVblendmpd}, {2, 0, 1}, false);
      return;
    }
    const Forms forms{Id::kIdVblendps, Id::kIdVblendpd};
    add(forms, {0, 1, -1}, false, bits);
    add(forms, {1, 0, -1}, false, ~bits & ((1 << vector_bytes() / real_) - 1));
  }

  void permute() {
    const std::vector<double>& lanes = selection_.lanes_of(instruction_);
    node_.operands[2] = selection_.integers({lanes.begin(), lanes.end()}, real_);
    if (has_one_source()) {
      add({Id::kIdVpermps, Id::kIdVpermpd}, {2, 0, -1}, false);
      return;
    }
    add({Id::kIdVpermt2ps, Id::kIdVpermt2pd}, {0, 2, 1}, true);
    add({Id::kIdVpermi2ps, Id::kIdVpermi2pd}, {2, 0, 1}, true);
  }

  void join_halves() {
    node_.encodings.push_back({.mnemonic = !has_avx512_                   ? Id::kIdVinsertf128
                                           : node_.bytes == 2 * xmm_bytes ? Id::kIdVinsertf32x4
                                                                          : Id::kIdVinsertf64x4,
                               .order = {0, 1, -1},
                               .memory = Memory::Allowed,
                               .memory_bytes = node_.bytes / 2,
                               .immediate = 1});
  }

  /// For two blocks, the immediate is that of vperm2f128: a digit for each, in which 2 and 3 are
  /// the blocks of the second operand.
  void select_blocks() {
    const int bits = instruction_.immediate;
    if (has_avx512_) {
      binary({Id::kIdVshuff32x4, Id::kIdVshuff64x2}, false,
             node_.bytes > 2 * xmm_bytes ? bits : (bits & 1) | (bits >> 3 & 2));
      return;
    }
    add({Id::kIdVperm2f128, Id::kIdVperm2f128}, {0, 1, -1}, false, bits);
    add({Id::kIdVperm2f128, Id::kIdVperm2f128}, {1, 0, -1}, false, bits ^ 0x22);
  }

  const Instruction& instruction_;
  Selection& selection_;
  int real_;
  bool has_avx_;
  bool has_avx512_;
  SelectedNode node_;
};

}  // namespace

Node select_for_x86_64(const Instruction& instruction, Selection& selection) {
  return instruction.converts() ? convert_on_x86_64(instruction, selection)
                                : X86Selector(instruction, selection).select();
}

}  // namespace volute::jit
