// Arm's M-profile vector extension. A predicate keeps an access to the lanes in use. What no single
// intrinsic does is in codegen/c/helium.h.in.
#include <array>

#include "codegen/c/spellings/syntax.hpp"

namespace volute::spelling {
namespace {

constexpr Row only_if(Trait trait, Op op, std::string_view pattern) {
  return {.op = op, .pattern = pattern, .only = trait};
}

constexpr std::array helium_rows{
    only_if(Trait::Scattered, Op::Load,
            "vldrwq_gather_shifted_offset_f32($p, VOLUTE_VECTOR(uint32x4_t, $n))"),
    only_if(Trait::Partial, Op::Load, "vldrwq_z_f32($p, vctp32q($L))"),
    only_if(Trait::AtOffset, Op::Load, "VOLUTE_LOAD_AT(w, f32, float32x4_t, $p, $o)"),
    Row{Op::Load, "vldrwq_f32($p)"},
    Row{Op::Broadcast, "vdupq_n_f32($m)"},
    Row{Op::Prefetch, prefetch_pattern},
    only_if(Trait::Scattered, Op::Store,
            "VOLUTE_SCATTER(vstrwq, f32, 32, $L, $p, VOLUTE_VECTOR(uint32x4_t, $n), $a)"),
    only_if(Trait::Partial, Op::Store, "VOLUTE_STORE_SOME(vstrwq_p_f32, $p, $a, vctp32q($L))"),
    only_if(Trait::AtOffset, Op::Store, "VOLUTE_STORE_AT(w, f32, $p, $o, $a)"),
    Row{Op::Store, "vstrwq_f32($p, $a)"},
    Row{Op::Add, "vaddq_f32($a, $b)"},
    Row{Op::Subtract, "vsubq_f32($a, $b)"},
    // A constant can stay in an ordinary register.
    only_if(Trait::ByConstant, Op::Multiply, "vmulq_n_f32($b, $a[0])"),
    only_if(Trait::ByConstant, Op::MultiplyAdd, "vfmaq_n_f32($c, $b, $a[0])"),
    only_if(Trait::ByConstant, Op::NegatedMultiplyAdd, "vfmaq_n_f32($c, $b, -$a[0])"),
    Row{Op::Multiply, "vmulq_f32($a, $b)"},
    Row{Op::Negate, "vnegq_f32($a)"},
    Row{Op::MultiplyAdd, "vfmaq_f32($c, $a, $b)"},
    Row{Op::NegatedMultiplyAdd, "vfmsq_f32($c, $a, $b)"},
    Row{Op::AddRotated, "vcaddq_rot90_f32($a, $b)"},
    Row{Op::SubtractRotated, "vcaddq_rot270_f32($a, $b)"},
    Row{Op::MultiplyAddRotated, "VOLUTE_ADD_ROTATED_PRODUCT($c, $a, $b)"},
    Row{Op::MultiplyComplex, "vcmlaq_rot90_f32(vcmulq_f32($a, $b), $a, $b)"},
    Row{Op::Divide, "$a / $b"},
    Row{Op::SquareRoot, "volute_helium_sqrt($a)"},
    Row{Op::Minimum, "vminnmq_f32($a, $b)"},
    Row{Op::Maximum, "vmaxnmq_f32($a, $b)"},
    Row{Op::And, "VOLUTE_ON_BITS(vandq_u32, $a, $b)"},
    Row{Op::AndNot, "VOLUTE_ON_BITS(vbicq_u32, $b, $a)"},
    Row{Op::Or, "VOLUTE_ON_BITS(vorrq_u32, $a, $b)"},
    Row{Op::Xor, "VOLUTE_ON_BITS(veorq_u32, $a, $b)"},
    Row{Op::ShiftLeft, "vreinterpretq_f32_u32(vshlq_n_u32(vreinterpretq_u32_f32($a), $i))"},
    Row{Op::ShiftRight, "vreinterpretq_f32_u32(vshrq_n_u32(vreinterpretq_u32_f32($a), $i))"},
    // Its "less" holds for a NaN too, and its "greater" does not.
    Row{Op::Less, "vpselq_f32(vdupq_n_f32(1), vdupq_n_f32(0), vcmpgtq_f32($b, $a))"},
    Row{Op::Equal, "vpselq_f32(vdupq_n_f32(1), vdupq_n_f32(0), vcmpeqq_f32($a, $b))"},
    Row{Op::Select, "vpselq_f32($c, $b, vcmpeqq_n_f32($a, 0))"},
    Row{Op::Shuffle, "__builtin_shufflevector($a, $b, $M)", Width::Any, ShuffleKind::Blend},
    Row{Op::Shuffle, "vrev64q_f32($a)", Width::Any, ShuffleKind::SwapNeighbours},
    Row{Op::Permute, "__builtin_shufflevector($a, $b, $n)"},
};

constexpr std::array fixed_helium_rows{
    only_if(Trait::Scattered, Op::Load,
            "vldr$uq_gather_shifted_offset_s$e($p, VOLUTE_VECTOR(uint$v_t, $n))"),
    only_if(Trait::Partial, Op::Load, "vldr$uq_z_s$e($p, vctp$eq($L))"),
    only_if(Trait::AtOffset, Op::Load, "VOLUTE_LOAD_AT($u, s$e, int$v_t, $p, $o)"),
    Row{Op::Load, "vldr$uq_s$e($p)"},
    Row{Op::Broadcast, "vdupq_n_s$e($m)"},
    Row{Op::Prefetch, prefetch_pattern},
    only_if(Trait::Scattered, Op::Store,
            "VOLUTE_SCATTER(vstr$uq, s$e, $e, $L, $p, VOLUTE_VECTOR(uint$v_t, $n), $a)"),
    only_if(Trait::Partial, Op::Store, "VOLUTE_STORE_SOME(vstr$uq_p_s$e, $p, $a, vctp$eq($L))"),
    only_if(Trait::AtOffset, Op::Store, "VOLUTE_STORE_AT($u, s$e, $p, $o, $a)"),
    Row{Op::Store, "vstr$uq_s$e($p, $a)"},
    Row{Op::Add, "vqaddq_s$e($a, $b)"},
    Row{Op::Subtract, "vqsubq_s$e($a, $b)"},
    Row{Op::AddRotated, "vcaddq_rot90_s$e($a, $b)"},
    Row{Op::SubtractRotated, "vcaddq_rot270_s$e($a, $b)"},
    Row{Op::HalfAdd, "vhaddq_s$e($a, $b)"},
    Row{Op::HalfSubtract, "vhsubq_s$e($a, $b)"},
    Row{Op::HalfAddRotated, "vhcaddq_rot90_s$e($a, $b)"},
    Row{Op::HalfSubtractRotated, "vhcaddq_rot270_s$e($a, $b)"},
    only_if(Trait::ByConstant, Op::Multiply, "vqrdmulhq_n_s$e($b, $a[0])"),
    Row{Op::Multiply, "vqrdmulhq_s$e($a, $b)"},
    Row{Op::MultiplyComplex,
        "vqrdmladhxq_s$e(vqrdmlsdhq_s$e(VOLUTE_ANY(int$v_t), $a, $b), $a, $b)"},
    // GCC 12 miscompiles a selection by a constant predicate.
    Row{Op::Shuffle, "vshrntq_n_s32($a, vreinterpretq_s32_s16($b), 16)", Width::Any,
        ShuffleKind::Blend, Trait::OddLanes},
    Row{Op::Shuffle, "__builtin_shufflevector($a, $b, $M)", Width::Any, ShuffleKind::Blend},
    Row{Op::Shuffle, "vrev32q_s16($a)", Width::Any, ShuffleKind::SwapNeighbours, Trait::None,
        Precision::Q15},
    Row{Op::Shuffle, "vrev64q_s32($a)", Width::Any, ShuffleKind::SwapNeighbours},
    Row{Op::Permute, "__builtin_shufflevector($a, $b, $n)"},
};

}  // namespace

constexpr Syntax helium{"float32x4_t", "VOLUTE_LANES_32(float32x4_t, $a)",
                        "VOLUTE_VECTOR(float32x4_t, $a)", helium_rows, true};
constexpr Syntax fixed_helium{"int$v_t", "VOLUTE_LANES_$e(int$v_t, $a)",
                              "VOLUTE_VECTOR(int$v_t, $a)", fixed_helium_rows, true};

}  // namespace volute::spelling
