// WebAssembly's SIMD. Arithmetic on fewer lanes than a vector has is done on all of them.
#include <array>

#include "codegen/c/spellings/syntax.hpp"

namespace volute::spelling {
namespace {

constexpr std::array wasm_rows{
    Row{Op::Load, "wasm_v128_load$e_zero($p)", Width::OneLane},
    Row{Op::Load, "wasm_v128_load64_zero($p)", Width::HalfBlock},
    Row{Op::Load, "wasm_v128_load($p)"},
    Row{Op::Broadcast, "wasm_v128_load$e_splat($p)"},
    Row{Op::Store, "wasm_v128_store$e_lane($p, $a, 0)", Width::OneLane},
    Row{Op::Store, "wasm_v128_store64_lane($p, $a, 0)", Width::HalfBlock},
    Row{Op::Store, "wasm_v128_store($p, $a)"},
    // It has no such instruction, and Clang leaves this out.
    Row{Op::Prefetch, prefetch_pattern},
    Row{Op::Add, "wasm_f$v_add($a, $b)"},
    Row{Op::Subtract, "wasm_f$v_sub($a, $b)"},
    Row{Op::Multiply, "wasm_f$v_mul($a, $b)"},
    Row{Op::Negate, "wasm_f$v_neg($a)"},
    Row{Op::Divide, "wasm_f$v_div($a, $b)"},
    Row{Op::SquareRoot, "wasm_f$v_sqrt($a)"},
    // These two give their first operand if the other is NaN.
    Row{Op::Minimum, "wasm_f$v_pmin($b, $a)"},
    Row{Op::Maximum, "wasm_f$v_pmax($b, $a)"},
    Row{Op::And, "wasm_v128_and($a, $b)"},
    Row{Op::AndNot, "wasm_v128_andnot($b, $a)"},
    Row{Op::Or, "wasm_v128_or($a, $b)"},
    Row{Op::Xor, "wasm_v128_xor($a, $b)"},
    Row{Op::ShiftLeft, "wasm_i$v_shl($a, $i)"},
    Row{Op::ShiftRight, "wasm_u$v_shr($a, $i)"},
    Row{Op::Less, "wasm_f$v_lt($a, $b)"},
    Row{Op::Equal, "wasm_f$v_eq($a, $b)"},
    Row{Op::Select, "wasm_v128_bitselect($b, $c, $a)"},
    Row{Op::Shuffle, "wasm_i$v_shuffle($a, $b, $M)"},
    Row{Op::Permute, "wasm_i$v_shuffle($a, $b, $n)"},
};

}  // namespace

constexpr Syntax wasm{"v128_t", "wasm_f$v_splat($a)", "wasm_f$v_make($a)", wasm_rows};

}  // namespace volute::spelling
