// Procedures for x86-64, under the System V ABI. rax and r11 are scratch, and rbp is the frame
// pointer.
#include <asmjit/x86.h>

#include <bit>
#include <utility>

#include "codegen/jit/asmjit/encoder.hpp"

namespace volute::jit {
namespace {

namespace x86 = asmjit::x86;
namespace Inst = x86::Inst;

class X86Encoder final : public Encoder {
 public:
  X86Encoder(asmjit::CodeHolder& holder, const Convention& convention, const Isa& isa)
      : Encoder(convention, x86::Gp::kIdAx),
        has_avx_(isa.vector_bytes > xmm_bytes),
        has_avx512_(isa.vector_bytes > 2 * xmm_bytes) {
    require(holder.attach(&assembler_));
    assembler_.addEncodingOptions(asmjit::EncodingOptions::kOptimizedAlign);
  }

 private:
  using Kind = VectorOperation::Kind;

  static constexpr Size xmm_bytes = 16;

  static x86::Gp word(Register reg) { return x86::gpq(reg); }
  static bool fits_32_bits(Size value) { return std::in_range<std::int32_t>(value); }

  asmjit::BaseAssembler& assembler() override { return assembler_; }

  void enter() override {
    if (!needs_frame()) return;
    emit(Inst::kIdPush, x86::rbp);
    emit(Inst::kIdMov, x86::rbp, x86::rsp);
    const std::vector<Register> saved = saved_registers();
    for (const Register reg : saved) emit(Inst::kIdPush, word(reg));
    const Size pushed = count_of(saved) * word_bytes;
    if (const Size rest = round_up(pushed + frame_bytes(), 16) - pushed; rest > 0)
      emit(Inst::kIdSub, x86::rsp, rest);
    if (procedure().spill_bytes > 0 && procedure().vector_bytes > xmm_bytes)
      emit(Inst::kIdAnd, x86::rsp, -procedure().vector_bytes);
  }

  void leave(const Operand& result) override {
    move(x86::Gp::kIdAx, result);
    if (procedure().is_public) clear_upper_halves();
    if (needs_frame()) {
      Size offset = 0;
      for (const Register reg : saved_registers())
        emit(Inst::kIdMov, word(reg), memory_at({x86::Gp::kIdBp, offset -= word_bytes}));
      emit(Inst::kIdLeave);
    }
    emit(Inst::kIdRet);
  }

  /// SSE code is slow while they hold anything.
  void clear_upper_halves() {
    if (procedure().vector_bytes > xmm_bytes) emit(Inst::kIdVzeroupper);
  }

  void move(Register to, const Operand& from) override {
    if (!from.is_value()) return emit(Inst::kIdMov, word(to), word(from.reg));
    // Writing the low half clears the rest.
    emit(Inst::kIdMov, std::in_range<std::uint32_t>(from.value) ? x86::gpd(to) : word(to),
         from.value);
  }

  Register call(const asmjit::Label& procedure) override {
    emit(Inst::kIdCall, procedure);
    return x86::Gp::kIdAx;
  }

  Register call_through(Size offset) override {
    clear_upper_halves();
    emit(Inst::kIdCall, in_image(offset));
    return x86::Gp::kIdAx;
  }

  void address_in_image(Register to, Size offset) override {
    emit(Inst::kIdLea, word(to), in_image(offset));
  }

  /// The limit on tables keeps all of an image within reach.
  x86::Mem in_image(Size offset) {
    return x86::qword_ptr(start_of_code(), static_cast<std::int32_t>(offset));
  }

  x86::Mem memory_at(Place place, int bytes = word_bytes) {
    if (place.base < 0) {
      const bool incoming = place.base == region::incoming_arguments;
      place.offset += incoming ? 2 * word_bytes : start_of(place.base);
      place.base = incoming ? x86::Gp::kIdBp : x86::Gp::kIdSp;
    }
    if (!fits_32_bits(place.offset)) {
      emit(Inst::kIdMov, x86::r11, std::exchange(place.offset, 0));
      emit(Inst::kIdAdd, x86::r11, word(std::exchange(place.base, x86::Gp::kIdR11)));
    }
    const auto offset = static_cast<std::int32_t>(place.offset);
    return place.index == no_register
               ? x86::ptr(word(place.base), offset, bytes)
               : x86::ptr(word(place.base), word(place.index),
                          std::countr_zero(static_cast<unsigned>(place.scale)), offset, bytes);
  }

  /// The second operand of an instruction that takes 32 bits of a value.
  asmjit::Operand source(const Operand& operand) {
    if (!operand.is_value()) return word(operand.reg);
    if (fits_32_bits(operand.value)) return asmjit::Imm(operand.value);
    emit(Inst::kIdMov, x86::r11, operand.value);
    return x86::r11;
  }

  void encode_integer(const Operation& operation) override {
    static constexpr std::array conditions{x86::CondCode::kL, x86::CondCode::kGE, x86::CondCode::kE,
                                           x86::CondCode::kNE};
    const auto& [opcode, result, operands, place, number, condition] = operation;
    const x86::CondCode code = conditions.at(static_cast<std::size_t>(condition));
    switch (opcode) {
      case Opcode::AddressOf:
        if (place.base == result && place.index == no_register)
          return emit(Inst::kIdAdd, word(result), source({.value = place.offset}));
        return emit(Inst::kIdLea, word(result), memory_at(place));
      case Opcode::Load:
        return emit(number == word_bytes ? Inst::kIdMov : Inst::kIdMovsxd, word(result),
                    memory_at(place, number));
      case Opcode::Store:
        return emit(Inst::kIdMov, memory_at(place, number),
                    number == word_bytes ? word(operands[0].reg) : x86::gpd(operands[0].reg));
      case Opcode::JumpIf:
        emit(Inst::kIdCmp, word(operands[0].reg), source(operands[1]));
        return emit(Inst::jccFromCond(code), label(number));
      case Opcode::MoveIf:
        emit(Inst::kIdCmp, word(operands[0].reg), source(operands[1]));
        return emit(Inst::cmovccFromCond(code), word(result), word(operands[2].reg));
      case Opcode::Divide:
      case Opcode::Remainder: return divide(operation);
      case Opcode::Multiply:
        if (operands[1].is_value() && fits_32_bits(operands[1].value))
          return emit(Inst::kIdImul, word(result), word(operands[0].reg), operands[1].value);
        return commute(Inst::kIdImul, operation);
      default: return commute(opcode == Opcode::And ? Inst::kIdAnd : Inst::kIdXor, operation);
    }
  }

  /// For an instruction that overwrites its first operand, and whose operands may change places.
  void commute(asmjit::InstId mnemonic, const Operation& operation) {
    Operand a = operation.operands[0], b = operation.operands[1];
    if (b.reg == operation.result) std::swap(a, b);
    if (a.reg != operation.result) move(operation.result, a);
    emit(mnemonic, word(operation.result), source(b));
  }

  /// The instruction takes rdx, which is put below the stack pointer, where the ABI keeps it safe.
  void divide(const Operation& operation) {
    const x86::Mem aside = x86::qword_ptr(x86::rsp, -static_cast<std::int32_t>(word_bytes));
    move(x86::Gp::kIdAx, operation.operands[0]);
    move(x86::Gp::kIdR11, operation.operands[1]);
    emit(Inst::kIdMov, aside, x86::rdx);
    emit(Inst::kIdCqo, x86::rdx, x86::rax);
    emit(Inst::kIdIdiv, x86::rdx, x86::rax, x86::r11);
    if (operation.opcode == Opcode::Remainder) emit(Inst::kIdMov, x86::rax, x86::rdx);
    emit(Inst::kIdMov, x86::rdx, aside);
    emit(Inst::kIdMov, word(operation.result), x86::rax);
  }

  static asmjit::Operand vector(int reg, int bytes) {
    if (reg >= first_mask_register) return x86::k(reg - first_mask_register);
    if (bytes <= xmm_bytes) return x86::xmm(reg);
    return bytes == 2 * xmm_bytes ? asmjit::Operand(x86::ymm(reg)) : x86::zmm(reg);
  }

  /// That which moves so many bytes, and clears the rest of a register that it loads.
  [[nodiscard]] asmjit::InstId mover(int bytes) const {
    if (bytes == 4) return has_avx_ ? Inst::kIdVmovss : Inst::kIdMovss;
    if (bytes == 8) return has_avx_ ? Inst::kIdVmovsd : Inst::kIdMovsd;
    return has_avx_ ? Inst::kIdVmovups : Inst::kIdMovups;
  }

  void encode_vector(const VectorOperation& operation, const Place& place) override {
    switch (operation.kind) {
      case Kind::Load: return load(operation, place);
      case Kind::Store: return store(operation, place);
      case Kind::Prefetch: return emit(Inst::kIdPrefetcht1, memory_at(place, 0));
      case Kind::Copy:
        return emit(has_avx_ ? Inst::kIdVmovaps : Inst::kIdMovaps,
                    vector(operation.result, operation.bytes),
                    vector(operation.sources[0], operation.bytes));
      case Kind::Compute: return compute(operation, place);
    }
  }

  void load(const VectorOperation& operation, const Place& place) {
    const int bytes = operation.bytes, real = operation.real_bytes;
    const asmjit::Operand result = vector(operation.result, bytes);
    if (operation.result >= first_mask_register)
      return emit(Inst::kIdKmovw, result, memory_at(place, bytes));
    if (bytes < 4) {
      emit(Inst::kIdMovzx, x86::eax, memory_at(place, bytes));
      return emit(has_avx_ ? Inst::kIdVmovd : Inst::kIdMovd, result, x86::eax);
    }
    if (operation.spread == Spread::Plain)
      return emit(mover(bytes), result, memory_at(place, bytes));
    if (has_avx_ && real == 8 && bytes <= xmm_bytes)
      return emit(Inst::kIdVmovddup, result, memory_at(place, real));
    if (operation.spread == Spread::Duplicated)
      return emit(real == 8 ? Inst::kIdVmovddup : Inst::kIdVmovsldup, result,
                  memory_at(place, std::max<int>(bytes, xmm_bytes)));
    if (has_avx_)
      return emit(real == 8 ? Inst::kIdVbroadcastsd : Inst::kIdVbroadcastss, result,
                  memory_at(place, real));
    emit(mover(real), result, memory_at(place, real));
    emit(real == 8 ? Inst::kIdShufpd : Inst::kIdShufps, result, result, 0);
  }

  void store(const VectorOperation& operation, const Place& place) {
    const int bytes = operation.bytes, source = operation.sources[0];
    const x86::Mem memory = memory_at(place, bytes);
    if (bytes < 4) {
      emit(has_avx_ ? Inst::kIdVmovd : Inst::kIdMovd, x86::eax, vector(source, bytes));
      return emit(Inst::kIdMov, memory, bytes == 1 ? x86::Gp(x86::al) : x86::Gp(x86::ax));
    }
    if (operation.spread == Spread::Plain) return emit(mover(bytes), memory, vector(source, bytes));
    if (bytes < xmm_bytes)
      return emit(has_avx_ ? Inst::kIdVmovhps : Inst::kIdMovhps, memory, vector(source, bytes));
    emit(!has_avx512_         ? Inst::kIdVextractf128
         : bytes == xmm_bytes ? Inst::kIdVextractf32x4
                              : Inst::kIdVextractf64x4,
         memory, vector(source, 2 * bytes), 1);
  }

  void compute(const VectorOperation& operation, const Place& place) {
    const Encoding& encoding = operation.encoding;
    const asmjit::InstId mnemonic = encoding.mnemonic;
    const bool extracts = mnemonic == Inst::kIdVextractf128 || mnemonic == Inst::kIdVextractf32x4;
    boost::container::static_vector<asmjit::Operand, 5> operands{
        vector(operation.result, operation.bytes)};
    std::optional<int> mask;
    for (int i = encoding.overwrites ? 1 : 0; i < encoding.count(); ++i) {
      const int reg = operation.sources.at(i);
      // The last has the size that it would have in memory, as the half that is inserted does.
      const int bytes = extracts ? 2 * operation.bytes
                        : i + 1 == encoding.count() && encoding.memory_bytes > 0
                            ? encoding.memory_bytes
                            : operation.bytes;
      if (reg >= first_mask_register && encoding.count() > 1) {
        mask = reg - first_mask_register;
      } else if (reg != no_register) {
        operands.push_back(vector(reg, bytes));
      } else {
        operands.push_back(operand_in_memory(operation, place));
      }
    }
    if (encoding.immediate >= 0) operands.push_back(asmjit::Imm(encoding.immediate));
    if (mask) assembler_.k(x86::k(*mask));
    require(assembler_.emitOpArray(mnemonic, operands.data(), operands.size()));
  }

  x86::Mem operand_in_memory(const VectorOperation& operation, const Place& place) {
    const int bytes = operation.encoding.memory_bytes, real = operation.real_bytes;
    if (operation.spread == Spread::Plain || bytes == real) return memory_at(place, bytes);
    x86::Mem memory = memory_at(place, real);
    memory.setBroadcast(
        static_cast<x86::Mem::Broadcast>(std::countr_zero(static_cast<unsigned>(bytes / real))));
    return memory;
  }

  x86::Assembler assembler_;
  bool has_avx_;
  bool has_avx512_;
};

}  // namespace

Backend x86_64_backend() {
  using Gp = x86::Gp;
  return {
      asmjit::Arch::kX64,
      4096,
      {.arguments = {Gp::kIdDi, Gp::kIdSi, Gp::kIdDx, Gp::kIdCx, Gp::kIdR8, Gp::kIdR9},
       .changed = {Gp::kIdCx, Gp::kIdDx, Gp::kIdSi, Gp::kIdDi, Gp::kIdR8, Gp::kIdR9, Gp::kIdR10},
       .preserved = {Gp::kIdBx, Gp::kIdR14, Gp::kIdR15, Gp::kIdR13, Gp::kIdR12}},
      select_for_x86_64,
      [](asmjit::CodeHolder& holder, const Convention& convention,
         const Isa& isa) -> std::unique_ptr<Encoder> {
        return std::make_unique<X86Encoder>(holder, convention, isa);
      }};
}

}  // namespace volute::jit
