// A procedure as a list of operations on registers, alike for every architecture.
//
// Integers, addresses and the bits of a table's entry are all 64-bit words, in virtual registers
// until linear_scan.hpp has run. Vectors are in real registers from the start.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "codegen/jit/image.hpp"

namespace volute::jit {

using Register = int;
constexpr Register no_register = -1;

/// These stand in the place of a register for addresses that are only settled at the end.
namespace region {
// The parts of the image.
constexpr Register zeroed = -2, constants = -3;
/// The offset is the number of a procedure.
constexpr Register procedure = -4;
// Those of the stack frame, from the lowest address up. Spills are aligned to their size.
constexpr Register outgoing_arguments = -5, vector_spills = -6, locals = -7,
                   incoming_arguments = -8;

constexpr bool is_in_image(Register base) { return base <= zeroed && base >= procedure; }
}  // namespace region

/// A register, or else a value.
struct Operand {
  Register reg = no_register;
  Size value = 0;

  [[nodiscard]] bool is_value() const { return reg == no_register; }
};

/// base + scale·index + offset, where the scale is 1, 2, 4 or 8. Only AddressOf takes a part of the
/// image as its base, and then no index.
struct Place {
  Register base = no_register;
  Size offset = 0;
  Register index = no_register;
  int scale = 1;
};

/// How an access to memory fills a vector, or which part of one it stores.
enum class Spread : std::uint8_t { Plain, Broadcast, Duplicated, HighHalf };

/// One way to write a vector instruction.
struct Encoding {
  enum class Memory : std::uint8_t { Never, Allowed, Required };

  /// asmjit's number for it.
  std::uint32_t mnemonic = 0;
  /// Which of the node's operands it takes, in its own order; -1 after the last.
  std::array<int, 3> order{0, -1, -1};
  /// Whether the result replaces the first of those.
  bool overwrites = false;
  /// Whether the last of them is in memory, and how much is read there.
  Memory memory = Memory::Never;
  int memory_bytes = 0;
  bool needs_alignment = false;
  /// Whether that may instead be one real for all lanes.
  bool broadcasts = false;
  int immediate = -1;
  /// The size of a lane, where the instruction names one that is not the size of a real.
  int lane_bytes = 0;

  [[nodiscard]] int count() const { return order[1] < 0 ? 1 : order[2] < 0 ? 2 : 3; }
};

/// Vector registers are numbered from 0, and the mask registers of AVX-512 from here.
constexpr int first_mask_register = 32;

struct VectorOperation {
  enum class Kind : std::uint8_t { Load, Store, Prefetch, Copy, Compute };

  Kind kind;
  /// Those of a real, and of the result or of what is moved.
  int real_bytes = 0;
  int bytes = 0;
  int result = no_register;
  /// In the order of the encoding. The last is no_register if it is in memory.
  std::array<int, 3> sources{no_register, no_register, no_register};
  Spread spread = Spread::Plain;
  Encoding encoding{};
};

enum class Opcode {
  Enter,  ///< the operands get the arguments that came in registers
  Return,
  Call,         ///< of the procedure with this number
  CallService,  ///< the number is a Service
  Move,
  MoveIf,  ///< the third operand to the result, if the condition holds for the first two
  Multiply,
  Divide,
  Remainder,
  And,
  Xor,
  AddressOf,
  Load,   ///< a word, or so many bytes with their sign
  Store,  ///< the same
  Label,
  LoopLabel,  ///< one that is worth aligning
  JumpIf,
  Vector,  ///< the number is its place in the procedure's list
  Mark,    ///< what follows has the name with this number
};

enum class Condition { Less, NotLess, Equal, NotEqual };

struct Operation {
  Opcode opcode;
  Register result = no_register;
  /// Of two that are multiplied, combined or compared, only the second may be a value.
  std::vector<Operand> operands{};
  Place place{};
  int number = 0;
  Condition condition = Condition::Less;

  [[nodiscard]] bool calls() const {
    return opcode == Opcode::Call || opcode == Opcode::CallService;
  }
};

struct Procedure {
  /// Its own first, and then those of the stages that it has taken in.
  std::vector<std::string> names;
  std::vector<Operation> operations{};
  std::vector<VectorOperation> vectors{};
  int registers = 0;
  int labels = 0;
  /// Whether other code than that of the image calls it.
  bool is_public = false;
  /// The widest vectors that it leaves in registers.
  int vector_bytes = 0;

  // The sizes of the frame's regions.
  Size outgoing_bytes = 0;
  Size spill_bytes = 0;
  Size local_bytes = 0;
  /// A bit for each real register that it writes.
  std::uint64_t used_registers = 0;
  std::uint64_t used_vectors = 0;

  /// Gives the offset among the locals.
  Size add_local(Size bytes) {
    local_bytes += round_up(bytes, word_bytes);
    return local_bytes - round_up(bytes, word_bytes);
  }
};

/// How procedures call one another, in the architecture's own numbers for its registers.
struct Convention {
  /// Further arguments take a word each on the stack.
  std::vector<Register> arguments;
  /// Those that are given out: ones that a call may change, and ones that it preserves.
  std::vector<Register> changed;
  std::vector<Register> preserved;
};

}  // namespace volute::jit
