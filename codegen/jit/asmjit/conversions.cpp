// The instructions between reals and the elements of another type, on both architectures.
#include <asmjit/arm/a64globals.h>
#include <asmjit/x86/x86globals.h>

#include <algorithm>

#include "codegen/jit/asmjit/encoder.hpp"

namespace volute::jit {
namespace {

/// A value that one instruction after another changes.
class Conversion {
 public:
  Conversion(const Instruction& access, Selection& selection)
      : type(access.stored),
        size(static_cast<int>(bytes_of(type))),
        real(selection.real_bytes()),
        loads(access.op == Op::Load),
        node(access.operands[0]),
        lanes_(access.lanes),
        selection_(selection) {}

  /// Those of the register for all lanes, if each has so many.
  [[nodiscard]] int bytes_for(int each) const {
    return std::max(lanes_ * each, least_vector_bytes);
  }

  /// The second operand is the value too, unless another is given.
  Node apply(int bytes, const Encoding& encoding, Node second = no_node) {
    const std::array operands{node, encoding.count() > 1 && second == no_node ? node : second,
                              no_node};
    return node = selection_.add({VectorOperation::Kind::Compute, bytes, operands, {}, {encoding}});
  }

  const ScalarType type;
  const int size;
  const int real;
  const bool loads;
  Node node;

 private:
  int lanes_;
  Selection& selection_;
};

class X86Conversion : Conversion {
 public:
  X86Conversion(const Instruction& access, Selection& selection)
      : Conversion(access, selection), vector_bytes_(selection.target().isa->vector_bytes) {}

  Node convert() {
    using namespace asmjit::x86::Inst;
    if (is_floating(type)) {
      const int from = loads ? size : real;
      return from == 4 ? resize(4, 8, kIdCvtps2pd, kIdVcvtps2pd)
                       : resize(8, 4, kIdCvtpd2ps, kIdVcvtpd2ps);
    }
    // Integers that are as wide as their doubles convert without a second shuffle.
    if (loads && size < 4 && real == 8 && vector_bytes_ > 2 * Size{least_vector_bytes}) {
      resize(size, 8, kIdNone,
             size == 2                ? kIdVpmovsxwq
             : type == ScalarType::U8 ? kIdVpmovzxbq
                                      : kIdVpmovsxbq);
      return resize(8, 8, kIdNone, kIdVcvtqq2pd);
    }
    if (loads) {
      if (size < 4) widen();
      return real == 4 ? resize(4, 4, kIdCvtdq2ps, kIdVcvtdq2ps)
                       : resize(4, 8, kIdCvtdq2pd, kIdVcvtdq2pd);
    }
    const Node reals = node;
    const Node integers = real == 4 ? resize(4, 4, kIdCvtps2dq, kIdVcvtps2dq)
                                    : resize(8, 4, kIdCvtpd2dq, kIdVcvtpd2dq);
    if (size < 4) return narrow();
    if (real == 8) return integers;
    // 2^31 comes out as the lowest integer, whose sign gives it away.
    node = reals;
    binary(kIdAndnps, kIdVandnps, integers);
    shift(kIdPsrad, kIdVpsrad, 31);
    return binary(kIdXorps, kIdVxorps, integers);
  }

 private:
  using Id = asmjit::InstId;

  [[nodiscard]] bool has_avx() const { return vector_bytes_ > least_vector_bytes; }

  /// From lanes of one size to lanes of another. An instruction that widens reads a part of a
  /// register.
  Node resize(int from, int to, Id sse, Id avx) {
    const int source = from < to ? bytes_for(to) / to * from : bytes_for(from);
    return apply(bytes_for(to), {.mnemonic = has_avx() ? avx : sse,
                                 .memory = has_avx() && from <= to ? Encoding::Memory::Allowed
                                                                   : Encoding::Memory::Never,
                                 .memory_bytes = source});
  }

  Node binary(Id sse, Id avx, Node second = no_node, int lane_bytes = 4) {
    return apply(bytes_for(lane_bytes), {has_avx() ? avx : sse, {0, 1, -1}, !has_avx()}, second);
  }

  Node shift(Id sse, Id avx, int bits) {
    return apply(bytes_for(4),
                 {.mnemonic = has_avx() ? avx : sse, .overwrites = !has_avx(), .immediate = bits});
  }

  Node widen() {
    using namespace asmjit::x86::Inst;
    const bool is_unsigned = type == ScalarType::U8;
    if (has_avx())
      return resize(size, 4, kIdNone,
                    size == 2     ? kIdVpmovsxwd
                    : is_unsigned ? kIdVpmovzxbd
                                  : kIdVpmovsxbd);
    if (size == 1) binary(kIdPunpcklbw, kIdNone);
    binary(kIdPunpcklwd, kIdNone);
    return shift(is_unsigned ? kIdPsrld : kIdPsrad, kIdNone, 32 - 8 * size);
  }

  Node narrow() {
    using namespace asmjit::x86::Inst;
    constexpr int blocks_0_and_2 = 8;
    if (vector_bytes_ > 2 * Size{least_vector_bytes})
      return resize(4, size, kIdNone, size == 2 ? kIdVpmovdw : kIdVpmovdb);
    binary(kIdPackssdw, kIdVpackssdw);
    if (bytes_for(4) > least_vector_bytes)
      apply(bytes_for(4), {.mnemonic = kIdVpermq, .immediate = blocks_0_and_2});
    if (size == 2) return node;
    return type == ScalarType::U8 ? binary(kIdPackuswb, kIdVpackuswb, no_node, 2)
                                  : binary(kIdPacksswb, kIdVpacksswb, no_node, 2);
  }

  Size vector_bytes_;
};

}  // namespace

Node convert_on_x86_64(const Instruction& access, Selection& selection) {
  return X86Conversion(access, selection).convert();
}

// An element is widened by repeating it and shifting the copies out.
Node convert_on_aarch64(const Instruction& access, Selection& selection) {
  using Arm = asmjit::a64::Inst;
  constexpr int bytes = least_vector_bytes;
  Conversion x(access, selection);
  if (is_floating(x.type))
    return x.apply(bytes, {(x.loads ? x.size : x.real) == 4 ? Arm::kIdFcvtl_v : Arm::kIdFcvtn_v});
  if (!x.loads) {
    x.apply(bytes, {Arm::kIdFcvtns_v});
    for (int half = x.real / 2; half >= x.size; half /= 2)
      x.apply(bytes, {.mnemonic = Arm::kIdUzp1_v, .order = {0, 1, -1}, .lane_bytes = half});
    return x.node;
  }
  for (int lane = x.size; lane < x.real; lane *= 2)
    x.apply(bytes, {.mnemonic = Arm::kIdZip1_v, .order = {0, 1, -1}, .lane_bytes = lane});
  if (x.size < x.real)
    x.apply(bytes, {.mnemonic = x.type == ScalarType::U8 ? Arm::kIdUshr_v : Arm::kIdSshr_v,
                    .immediate = 8 * (x.real - x.size)});
  return x.apply(bytes, {Arm::kIdScvtf_v});
}

}  // namespace volute::jit
