// Procedures for AArch64, under the AAPCS64. x16 and x17 are scratch, and x29 is the frame pointer.
#include <asmjit/arm/a64assembler.h>

#include <bit>
#include <utility>

#include "codegen/jit/asmjit/encoder.hpp"

namespace volute::jit {
namespace {

namespace a64 = asmjit::a64;

class A64Encoder final : public Encoder {
 public:
  A64Encoder(asmjit::CodeHolder& holder, const Convention& convention)
      : Encoder(convention, address_scratch) {
    require(holder.attach(&assembler_));
  }

 private:
  using Arm = a64::Inst;
  using Kind = VectorOperation::Kind;

  static constexpr Register address_scratch = 16, value_scratch = 17, frame_pointer = 29,
                            stack_pointer = 31;
  /// A call preserves the low halves of v8 to v15, so those are given out last.
  static constexpr int first_preserved_vector = 24;
  /// An addition, a comparison and a scaled offset have 12 bits.
  static constexpr Size immediates = 4096;

  static a64::Gp word(Register reg) { return reg == stack_pointer ? a64::sp : a64::x(reg); }
  static a64::Vec vector(int reg) {
    return a64::v(reg < 8 ? reg : reg < first_preserved_vector ? reg + 8 : reg - 16);
  }
  static a64::Vec in_lanes(int reg, int lane_bytes) {
    return lane_bytes == 1   ? vector(reg).b16()
           : lane_bytes == 2 ? vector(reg).h8()
           : lane_bytes == 4 ? vector(reg).s4()
                             : vector(reg).d2();
  }
  static a64::Vec low_part(int reg, int bytes) {
    if (bytes == 1) return vector(reg).b();
    if (bytes == 2) return vector(reg).h();
    if (bytes == 4) return vector(reg).s();
    return bytes == 8 ? a64::Vec(vector(reg).d()) : vector(reg).q();
  }

  asmjit::BaseAssembler& assembler() override { return assembler_; }

  [[nodiscard]] bool has_frame() const {
    return needs_frame() || procedure().used_vectors >> first_preserved_vector != 0;
  }

  /// Stores or loads the registers that a call preserves, below the frame pointer. Gives their
  /// bytes.
  Size for_each_saved(const std::function<void(bool, const asmjit::Operand&, Size)>& visit) const {
    Size bytes = 0;
    for (const Register reg : saved_registers()) visit(false, word(reg), -(bytes += word_bytes));
    for (int reg = first_preserved_vector; reg < first_mask_register; ++reg) {
      if ((procedure().used_vectors >> reg & 1U) != 0)
        visit(true, vector(reg).d(), -(bytes += word_bytes));
    }
    return bytes;
  }

  void transfer_saved(asmjit::InstId for_words, asmjit::InstId for_vectors) {
    for_each_saved([&](bool is_vector, const asmjit::Operand& reg, Size offset) {
      emit(is_vector ? for_vectors : for_words, reg,
           a64::ptr(a64::x29, static_cast<std::int32_t>(offset)));
    });
  }

  void enter() override {
    if (!has_frame()) return;
    emit(Arm::kIdStp, a64::x29, a64::x30, a64::ptr_pre(a64::sp, -16));
    emit(Arm::kIdMov, a64::x29, a64::sp);
    const Size saved = for_each_saved([](bool, const asmjit::Operand&, Size) {});
    add(stack_pointer, stack_pointer, -round_up(saved + frame_bytes(), 16));
    transfer_saved(Arm::kIdStur, Arm::kIdStur_v);
  }

  void leave(const Operand& result) override {
    move(0, result);
    if (has_frame()) {
      transfer_saved(Arm::kIdLdur, Arm::kIdLdur_v);
      emit(Arm::kIdMov, a64::sp, a64::x29);
      emit(Arm::kIdLdp, a64::x29, a64::x30, a64::ptr_post(a64::sp, 16));
    }
    emit(Arm::kIdRet, a64::x30);
  }

  void move(Register to, const Operand& from) override {
    if (!from.is_value()) return emit(Arm::kIdMov, word(to), word(from.reg));
    emit(Arm::kIdMov, word(to), from.value);
  }

  Register call(const asmjit::Label& procedure) override {
    emit(Arm::kIdBl, procedure);
    return 0;
  }

  Register call_through(Size offset) override {
    address_in_image(address_scratch, offset);
    emit(Arm::kIdLdr, word(address_scratch), a64::ptr(word(address_scratch)));
    emit(Arm::kIdBlr, word(address_scratch));
    return 0;
  }

  void address_in_image(Register to, Size offset) override {
    const auto distance = offset - static_cast<Size>(assembler_.offset());
    const asmjit::Label here = new_label();
    require(assembler_.bind(here));
    emit(Arm::kIdAdr, word(to), here);
    add(to, to, distance);
  }

  void add(Register to, Register from, Size value) {
    const asmjit::InstId mnemonic = value < 0 ? Arm::kIdSub : Arm::kIdAdd;
    const Size size = std::abs(value), low = size % immediates;
    if (size >= immediates * immediates) {
      emit(mnemonic, word(to), word(from), in_register({.value = size}));
      return;
    }
    if (size > low) emit(mnemonic, word(to), word(std::exchange(from, to)), size - low);
    if (low > 0 || from != to) emit(mnemonic, word(to), word(from), low);
  }

  a64::Gp in_register(const Operand& operand) {
    if (operand.is_value()) move(value_scratch, operand);
    return word(operand.is_value() ? value_scratch : operand.reg);
  }

  /// The same place with a real base and no index. If that takes a register, it is `spare`.
  Place without_index(Place place, Register spare) {
    if (place.base < 0) {
      const bool incoming = place.base == region::incoming_arguments;
      place.offset += incoming ? 2 * word_bytes : start_of(place.base);
      place.base = incoming ? frame_pointer : stack_pointer;
    }
    if (place.index == no_register) return place;
    // That instruction would read the number of the stack pointer as zero.
    if (place.base == stack_pointer) add(place.base = address_scratch, stack_pointer, 0);
    emit(Arm::kIdAdd, word(spare), word(place.base), word(place.index),
         asmjit::Imm(a64::lsl(std::countr_zero(static_cast<unsigned>(place.scale)))));
    return {spare, place.offset};
  }

  /// With `bytes` 0, for an instruction that takes no offset.
  a64::Mem memory_at(const Place& place, int bytes) {
    const auto [base, offset, index, scale] = without_index(place, address_scratch);
    constexpr Size unscaled = 256;
    if (offset == 0 ||
        (bytes > 0 && ((offset >= -unscaled && offset < unscaled) ||
                       (offset > 0 && offset % bytes == 0 && offset / bytes < immediates))))
      return a64::ptr(word(base), static_cast<std::int32_t>(offset));
    add(address_scratch, base, offset);
    return a64::ptr(word(address_scratch));
  }

  void compare(const Operation& operation) {
    const Operand &a = operation.operands[0], &b = operation.operands[1];
    if (b.is_value() && b.value >= 0 && b.value < immediates)
      return emit(Arm::kIdCmp, word(a.reg), b.value);
    emit(Arm::kIdCmp, word(a.reg), in_register(b));
  }

  /// A conditional branch reaches 1 MiB, and no operation takes more than 32 bytes.
  void branch(a64::CondCode code, const asmjit::Label& target) {
    if (count_of(procedure().operations) < (Size{1} << 20) / 32)
      return emit(asmjit::BaseInst::composeARMInstId(Arm::kIdB, code), target);
    const asmjit::Label next = new_label();
    emit(asmjit::BaseInst::composeARMInstId(Arm::kIdB, asmjit::arm::negateCond(code)), next);
    emit(Arm::kIdB, target);
    require(assembler_.bind(next));
  }

  void encode_integer(const Operation& operation) override {
    static constexpr std::array conditions{a64::CondCode::kLT, a64::CondCode::kGE,
                                           a64::CondCode::kEQ, a64::CondCode::kNE};
    const auto& [opcode, result, operands, place, number, condition] = operation;
    const a64::CondCode code = conditions.at(static_cast<std::size_t>(condition));
    switch (opcode) {
      case Opcode::AddressOf: {
        const Place simple = without_index(place, result);
        return add(result, simple.base, simple.offset);
      }
      case Opcode::Load:
        return emit(number == word_bytes ? Arm::kIdLdr : Arm::kIdLdrsw, word(result),
                    memory_at(place, number));
      case Opcode::Store:
        return emit(Arm::kIdStr,
                    number == word_bytes ? word(operands[0].reg) : a64::w(operands[0].reg),
                    memory_at(place, number));
      case Opcode::JumpIf: compare(operation); return branch(code, label(number));
      case Opcode::MoveIf:
        compare(operation);
        return emit(Arm::kIdCsel, word(result), word(operands[2].reg), word(result),
                    asmjit::Imm(code));
      default: break;
    }
    const a64::Gp a = word(operands[0].reg), b = in_register(operands[1]);
    if (opcode == Opcode::Remainder) {
      emit(Arm::kIdSdiv, word(address_scratch), a, b);
      return emit(Arm::kIdMsub, word(result), word(address_scratch), b, a);
    }
    emit(opcode == Opcode::Multiply ? Arm::kIdMul
         : opcode == Opcode::Divide ? Arm::kIdSdiv
         : opcode == Opcode::And    ? Arm::kIdAnd
                                    : Arm::kIdEor,
         word(result), a, b);
  }

  void encode_vector(const VectorOperation& operation, const Place& place) override {
    const auto& [kind, real, bytes, result, sources, spread, encoding] = operation;
    switch (kind) {
      case Kind::Load:
        if (spread == Spread::Broadcast)
          return emit(Arm::kIdLd1r_v, in_lanes(result, real), memory_at(place, 0));
        return emit(Arm::kIdLdr_v, low_part(result, bytes), memory_at(place, bytes));
      case Kind::Store:
        if (spread == Spread::HighHalf)
          return emit(Arm::kIdSt1_v, vector(sources[0]).d(1), memory_at(place, 0));
        return emit(Arm::kIdStr_v, low_part(sources[0], bytes), memory_at(place, bytes));
      // asmjit 1.9 has no prfm, and a prefetch is only a hint.
      case Kind::Prefetch: return;
      case Kind::Copy: return emit(Arm::kIdMov_v, in_lanes(result, 1), in_lanes(sources[0], 1));
      case Kind::Compute: return compute(operation);
    }
  }

  void compute(const VectorOperation& operation) {
    const Encoding& encoding = operation.encoding;
    const int lane_bytes = encoding.lane_bytes > 0 ? encoding.lane_bytes : operation.real_bytes;
    if (encoding.mnemonic == Arm::kIdIns_v) {
      const auto lane = [&](int reg, int number) {
        return lane_bytes == 4 ? vector(reg).s(number) : vector(reg).d(number);
      };
      return emit(Arm::kIdIns_v, lane(operation.result, encoding.immediate % 4),
                  lane(operation.sources[1], encoding.immediate / 4));
    }
    if (encoding.mnemonic == Arm::kIdFcvtl_v)
      return emit(Arm::kIdFcvtl_v, vector(operation.result).d2(),
                  vector(operation.sources[0]).s2());
    if (encoding.mnemonic == Arm::kIdFcvtn_v)
      return emit(Arm::kIdFcvtn_v, vector(operation.result).s2(),
                  vector(operation.sources[0]).d2());
    const auto view = [&](int reg) {
      return operation.bytes == operation.real_bytes ? low_part(reg, operation.bytes)
                                                     : in_lanes(reg, lane_bytes);
    };
    boost::container::static_vector<asmjit::Operand, 5> operands{view(operation.result)};
    for (int i = encoding.overwrites ? 1 : 0; i < encoding.count(); ++i)
      operands.push_back(view(operation.sources.at(i)));
    if (encoding.immediate >= 0) operands.push_back(asmjit::Imm(encoding.immediate));
    require(assembler_.emitOpArray(encoding.mnemonic, operands.data(), operands.size()));
  }

  a64::Assembler assembler_;
};

}  // namespace

Backend aarch64_backend() {
  return {asmjit::Arch::kAArch64,
          65536,
          {.arguments = {0, 1, 2, 3, 4, 5, 6, 7},
           .changed = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
           .preserved = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28}},
          select_for_aarch64,
          [](asmjit::CodeHolder& holder, const Convention& convention,
             const Isa& /*isa*/) -> std::unique_ptr<Encoder> {
            return std::make_unique<A64Encoder>(holder, convention);
          }};
}

}  // namespace volute::jit
