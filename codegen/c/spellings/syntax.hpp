// How C spells the instructions of each instruction set, as tables.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "codegen/simd/code.hpp"

namespace volute::spelling {

enum class Width { Any, OneLane, QuarterBlock, HalfBlock, TwoBlocks, FourBlocks };

/// What else a row may ask of an instruction.
enum class Trait {
  None,
  OneSource,     ///< its two operands are one
  WithinBlocks,  ///< the same, and it is a permutation that keeps each lane in its block
  InPairs,       ///< it is a permutation that keeps each two lanes together
  Saturating,
  Scattered,
  Partial,     ///< it uses fewer lanes than a block has
  AtOffset,    ///< it reaches from a pointer that serves other offsets too
  ByConstant,  ///< its first operand is a constant with one value
  OddLanes,    ///< it blends the odd lanes of b with the even ones of a
};

/// The first row that fits an instruction spells it. The fields of a pattern are:
///
///   $a $b $c   the operands            $i   the immediate, and $g the same in decimal
///   $m         the real in memory      $j $k  its lowest two bits, and the rest
///   $p         its address             $M   for a shuffle, the source of each lane
///   $t         `s` or `d`              $d   nothing or `d`
///   $e         the bits of a lane      $l   `l` or nothing
///   $r         the bits of a register  $w   the same, or nothing for 128
///   $R         twice those bits        $x   `s` for one lane, and `p` for more
///   $v         its reals, as `32x4`    $h   those of half of it
///   $q         those of a quarter      $T   the C type of a real, and $Q its name, as `q15`
///   $o         its offset in reals
///   $L         the lanes in use        $u   `w` for lanes of 32 bits, and `h` for those of 16
///   $n         the list of a permutation or of offsets, and $N the same from its end
///   $P         that for pairs of lanes, and $Y for the bytes of a block, both from the end
///
/// Where two are given, the first is for `float`.
struct Row {
  Op op;
  std::string_view pattern;
  Width width = Width::Any;
  std::optional<ShuffleKind> shuffle{};
  Trait only = Trait::None;
  std::optional<Precision> precision{};
};

struct Syntax {
  std::string_view type;
  /// A constant with one value $a in all lanes, and one with the list of values $a, or with $A from
  /// its end. Without the first, the list repeats the value.
  std::string_view splat;
  std::string_view list;
  std::span<const Row> rows;
  /// Whether the compiler is held to the order of the instructions.
  bool pins = false;
  /// For what its own rows do not spell.
  std::span<const Row> further_rows{};
};

/// It may look past the end of an array, so the address is an integer.
constexpr std::string_view prefetch_pattern = "VOLUTE_PREFETCH((uintptr_t)($p) + $i)";

// Floating point.
extern const Syntax c, cuda, x86, neon, helium, wasm, generic;
// Fixed point.
extern const Syntax fixed_c, fixed_x86, fixed_neon, fixed_helium, fixed_wasm, fixed_generic;

}  // namespace volute::spelling
