// Instruction sets, as data: what a target has. How its instructions are spelled is in codegen/.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formula/number/float_format.hpp"
#include "formula/number/integers.hpp"
#include "formula/number/types.hpp"
#include "machine/host.hpp"
#include "machine/machine.hpp"

namespace volute {

enum class ShuffleKind {
  InterleaveLow,
  InterleaveHigh,
  InterleaveEven,
  InterleaveOdd,
  EvenLanes,
  OddLanes,
  LowHalves,
  HighHalves,
  SwapNeighbours,
  Slide,
  Insert,
  Blend,
  Select,
};

/// An instruction that rearranges two vectors, alike in each of their blocks.
struct Shuffle {
  ShuffleKind kind;
  /// In fixed point, that of an interleaving is the bits of the elements that it moves.
  int immediate;
  /// How many bits of the immediate each block takes; 0 if all blocks share them.
  int bits_per_block;
  /// For each lane of a block, its source: a lane of the first operand, or the number of lanes in
  /// a block plus a lane of the second.
  std::vector<int> pattern;
};

struct Isa {
  std::string_view name;
  /// None for scalar code, which runs anywhere.
  std::optional<Architecture> architecture{};
  /// The size of a vector, and of the blocks within which shuffles are cheap; 0 for scalar code.
  /// Every narrower power of two is a vector size too.
  Size vector_bytes = 0;
  Size block_bytes = 0;
  int registers = 16;
  /// Multiply-add in one instruction.
  bool fma = false;
  /// A multiply-add can subtract its addend, in all lanes or in every other one.
  bool negated_addends = false;
  /// One instruction takes any lanes of two whole vectors, by a vector of their numbers.
  bool permutes = false;
  /// A load can repeat each even lane in the odd lane after it.
  bool duplicating_loads = false;
  /// An operand in memory can be one real for all lanes.
  bool broadcasting_operands = false;
  /// In fixed point, one instruction gives half of a sum or of a difference.
  bool halving_adds = false;
  /// With a complex value in each two lanes, it has a product and a ± i·b.
  bool complex_arithmetic = false;
  /// One load or store takes its lanes from a list of offsets.
  bool gathers = false;
  /// It runs one instruction after the other, from memory without caches.
  bool microcontroller = false;
  /// An engine allocates its registers when it loads the code, and spills heavily in long blocks.
  bool hasty_allocator = false;
  /// On a microcontroller: the most reals by which a load or a store reaches beyond its pointer.
  Size reach = 0;
  /// The shuffles for blocks of so many lanes, cheapest first.
  std::vector<Shuffle> (*shuffles)(Size block_lanes) = nullptr;
  /// Whether the processor that runs this program has the instructions.
  bool (*on_host)() = nullptr;
  /// The instructions are those of one thread of a GPU.
  bool gpu = false;
};

/// Every instruction set. Of those that one processor can run, the later is the faster.
const std::vector<Isa>& all_isas();

/// What one of those offers for a precision: itself for floating point, and its integer
/// instructions for fixed point. Null if it lacks the precision.
const Isa* for_precision(const Isa& isa, Precision precision);

/// That of --target cuda. It is not among all_isas(), which are those of processors.
const Isa& cuda_isa();

/// The instruction set with this name, where `native` is the fastest one on this processor. Throws
/// BadInput for an unknown name, and if it lacks the precision.
const Isa& find_isa(std::string_view name, std::optional<Precision> precision = {});

/// The variants of a function, in the order of all_isas(): one for a name, and several for
/// `portable` or for names between commas. Several always include the scalar one, which runs where
/// no other does. `portable` leaves out those of microcontrollers, and those that lack the
/// precision.
std::vector<const Isa*> find_isas(std::string_view names, std::optional<Precision> precision = {});

/// Whether a build for an architecture has that one of the variants. `generic` serves those that
/// have no variant of their own.
bool is_built_for(Architecture architecture, const Isa& isa,
                  const std::vector<const Isa*>& variants);

/// The largest sum, over the variants that one build has, of what each of them takes.
Size most_in_one_build(const std::vector<const Isa*>& variants, const std::vector<Size>& amounts);

/// Whether a build for this processor has that one of the variants, and the processor runs it.
bool runs_here(const Isa& isa, const std::vector<const Isa*>& variants);

/// The fastest of the variants that run here, or the last if none does.
const Isa& pick_for_host(const std::vector<const Isa*>& isas);

constexpr Size max_threads = 1024;

/// What code is generated for.
struct Target {
  const Isa* isa = nullptr;
  Precision precision = Precision::F64;
  /// How many threads the work may be divided among.
  Size threads = 1;
  const Machine* machine = &generic_machine;

  [[nodiscard]] bool is_gpu() const { return isa->gpu; }
  [[nodiscard]] bool is_fixed_point() const { return volute::is_fixed_point(precision); }
  /// Whether its vectors are the two parts of a complex integer, in ordinary registers.
  [[nodiscard]] bool is_packed() const { return is_fixed_point() && lanes() == 2; }
  /// The lanes of a whole vector, and of one block.
  [[nodiscard]] Size lanes() const { return lanes_in(isa->vector_bytes); }
  [[nodiscard]] Size block_lanes() const { return lanes_in(isa->block_bytes); }

  /// The bytes and the reals in a cache line.
  [[nodiscard]] Size line_bytes() const { return is_gpu() ? Gpu::line_bytes : Caches::line_bytes; }
  [[nodiscard]] Size line() const { return line_bytes() / bytes_of(precision); }

  friend bool operator==(const Target&, const Target&) = default;

 private:
  [[nodiscard]] Size lanes_in(Size bytes) const {
    return bytes == 0 ? 1 : bytes / bytes_of(precision);
  }
};

}  // namespace volute
