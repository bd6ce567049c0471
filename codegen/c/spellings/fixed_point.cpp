// What no single intrinsic does is in codegen/c/fixed_point.h.in.
#include <array>

#include "codegen/c/spellings/syntax.hpp"

namespace volute::spelling {
namespace {

constexpr Row saturating(Op op, std::string_view pattern, std::optional<Precision> precision = {}) {
  return {.op = op, .pattern = pattern, .only = Trait::Saturating, .precision = precision};
}

constexpr Row in_q15(Op op, std::string_view pattern, Trait only = Trait::None) {
  return {.op = op, .pattern = pattern, .only = only, .precision = Precision::Q15};
}

constexpr Row shuffle(ShuffleKind kind, std::string_view pattern, Width width = Width::Any,
                      std::optional<Precision> precision = {}) {
  return {Op::Shuffle, pattern, width, kind, Trait::None, precision};
}

constexpr std::array fixed_c_rows{
    Row{Op::Load, "volute_pair_$Q($m, 0)", Width::OneLane},
    Row{Op::Load, "volute_load_$Q($p)"},
    Row{Op::Broadcast, "volute_pair_$Q($m, $m)"},
    Row{Op::Prefetch, prefetch_pattern},
    Row{Op::Store, "$m = volute_first_$Q($a)", Width::OneLane},
    Row{Op::Store, "volute_store_$Q($p, $a)"},
    saturating(Op::Add, "volute_saturated_sum_$Q($a, $b)"),
    Row{Op::Add, "volute_sum_$Q($a, $b)"},
    saturating(Op::Subtract, "volute_saturated_difference_$Q($a, $b)"),
    Row{Op::Subtract, "volute_difference_$Q($a, $b)"},
    Row{Op::AddRotated, "volute_plus_i_$Q($a, $b)"},
    Row{Op::SubtractRotated, "volute_minus_i_$Q($a, $b)"},
    Row{Op::HalfAdd, "volute_half_sum_$Q($a, $b)"},
    Row{Op::HalfSubtract, "volute_half_difference_$Q($a, $b)"},
    Row{Op::HalfAddRotated, "volute_half_plus_i_$Q($a, $b)"},
    Row{Op::HalfSubtractRotated, "volute_half_minus_i_$Q($a, $b)"},
    Row{Op::Multiply, "volute_product_$Q($a, $b)"},
    saturating(Op::MultiplyComplex, "volute_saturated_rotation_$Q($a, $b)"),
    Row{Op::MultiplyComplex, "volute_rotation_$Q($a, $b)"},
    shuffle(ShuffleKind::InterleaveLow, "volute_lanes_of_$Q($a, 0, $b, 0)"),
    shuffle(ShuffleKind::InterleaveHigh, "volute_lanes_of_$Q($a, 1, $b, 1)"),
    shuffle(ShuffleKind::Select, "volute_lanes_of_$Q($a, $g == 1, $b, $g == 2)"),
};

constexpr std::array fixed_x86_rows{
    Row{Op::Load, "_mm_cvtsi32_si128($m)", Width::OneLane},
    Row{Op::Load, "_mm_cvtsi32_si128(volute_load_bytes($p, 4))", Width::QuarterBlock},
    Row{Op::Load, "_mm_loadl_epi64((const __m128i *)($p))", Width::HalfBlock},
    Row{Op::Load, "_mm$w_loadu_si$r((const __m$ri *)($p))"},
    Row{Op::Broadcast, "_mm$w_set1_epi$e($m)"},
    Row{Op::Prefetch, prefetch_pattern},
    Row{Op::Store, "$m = ($T)_mm_cvtsi128_si32($a)", Width::OneLane},
    Row{Op::Store, "volute_store_bytes($p, 4, _mm_cvtsi128_si32($a))", Width::QuarterBlock},
    Row{Op::Store, "_mm_storel_epi64((__m128i *)($p), $a)", Width::HalfBlock},
    Row{Op::Store, "_mm$w_storeu_si$r((__m$ri *)($p), $a)"},
    saturating(Op::Add, "_mm$w_adds_epi16($a, $b)", Precision::Q15),
    saturating(Op::Add, "VOLUTE_X86_SUM(_mm$w, $a, $b)"),
    Row{Op::Add, "_mm$w_add_epi$e($a, $b)"},
    saturating(Op::Subtract, "_mm$w_subs_epi16($a, $b)", Precision::Q15),
    saturating(Op::Subtract, "VOLUTE_X86_DIFFERENCE(_mm$w, $a, $b)"),
    Row{Op::Subtract, "_mm$w_sub_epi$e($a, $b)"},
    Row{Op::HalfAdd, "VOLUTE_X86_HALF_SUM(_mm$w, si$r, $a, $b)"},
    Row{Op::HalfSubtract, "VOLUTE_X86_HALF_DIFFERENCE(_mm$w, si$r, $a, $b)"},
    Row{Op::Average, "_mm$w_avg_epu16($a, $b)"},
    Row{Op::Xor, "_mm$w_xor_si$r($a, $b)"},
    in_q15(Op::Multiply, "_mm$w_mulhrs_epi16($a, $b)"),
    Row{Op::Multiply, "VOLUTE_X86_PRODUCT(_mm$w, $a, $b)"},
    in_q15(Op::MultiplyComplex, "VOLUTE_X86_ROTATION_Q15(_mm$w, si$r, $a, $b)"),
    Row{Op::MultiplyComplex, "VOLUTE_X86_ROTATION_Q31(_mm$w, $a, $b)"},
    shuffle(ShuffleKind::InterleaveLow, "_mm$w_unpacklo_epi$g($a, $b)"),
    shuffle(ShuffleKind::InterleaveHigh, "_mm$w_unpackhi_epi$g($a, $b)"),
    shuffle(ShuffleKind::Blend, "_mm512_mask_blend_epi16($i * 0x01010101u, $a, $b)",
            Width::FourBlocks, Precision::Q15),
    shuffle(ShuffleKind::Blend, "_mm512_mask_blend_epi32($i * 0x1111, $a, $b)", Width::FourBlocks),
    shuffle(ShuffleKind::Blend, "_mm256_blend_epi32($a, $b, $i * 0x11)", Width::TwoBlocks,
            Precision::Q31),
    shuffle(ShuffleKind::Blend, "_mm$w_blend_epi$e($a, $b, $i)"),
    Row{Op::Shuffle, "_mm$w_shuffle_epi32($a, VOLUTE_X86_ORDER_$r($i))", Width::Any,
        ShuffleKind::Select, Trait::OneSource},
    shuffle(
        ShuffleKind::Select,
        "_mm$w_castps_si$r(_mm$w_shuffle_ps(_mm$w_castsi$r_ps($a), _mm$w_castsi$r_ps($b), $i))"),
    Row{.op = Op::Permute,
        .pattern = "_mm$w_shuffle_epi8($a, _mm$w_set_epi8($Y))",
        .only = Trait::WithinBlocks},
    in_q15(Op::Permute, "_mm512_permutex2var_epi32($a, _mm512_set_epi32($P), $b)", Trait::InPairs),
    Row{.op = Op::Permute,
        .pattern = "_mm512_permutexvar_epi$e(_mm512_set_epi$e($N), $a)",
        .only = Trait::OneSource},
    Row{Op::Permute, "_mm512_permutex2var_epi$e($a, _mm512_set_epi$e($N), $b)"},
    Row{Op::LowHalf, "_mm$R_castsi$R_si$r($a)"},
    Row{Op::HighHalf, "_mm256_extracti128_si256($a, 1)"},
    Row{Op::JoinHalves, "_mm512_inserti64x4(_mm512_castsi256_si512($a), $b, 1)", Width::FourBlocks},
    Row{Op::JoinHalves, "_mm256_inserti128_si256(_mm256_castsi128_si256($a), $b, 1)"},
    Row{Op::SelectBlocks, "_mm512_shuffle_i32x4($a, $b, $i)", Width::FourBlocks},
    Row{Op::SelectBlocks, "_mm256_permute2x128_si256($a, $b, $i)"},
};

constexpr std::array fixed_neon_rows{
    Row{Op::Load, "vld1q_dup_s$e($p)", Width::OneLane},
    Row{Op::Load, "vreinterpretq_s16_s32(vdupq_n_s32(volute_load_bytes($p, 4)))",
        Width::QuarterBlock},
    Row{Op::Load, "vcombine_s$e(vld1_s$e($p), vdup_n_s$e(0))", Width::HalfBlock},
    Row{Op::Load, "vld1q_s$e($p)"},
    Row{Op::Broadcast, "vld1q_dup_s$e($p)"},
    Row{Op::Prefetch, prefetch_pattern},
    Row{Op::Store, "vst1q_lane_s$e($p, $a, 0)", Width::OneLane},
    Row{Op::Store, "volute_store_bytes($p, 4, vgetq_lane_s32(vreinterpretq_s32_s16($a), 0))",
        Width::QuarterBlock},
    Row{Op::Store, "vst1_s$e($p, vget_low_s$e($a))", Width::HalfBlock},
    Row{Op::Store, "vst1q_s$e($p, $a)"},
    // GCC takes the plain sum for one of signed integers, which must not wrap in an unused lane.
    Row{Op::Add, "vqaddq_s$e($a, $b)"},
    Row{Op::Subtract, "vqsubq_s$e($a, $b)"},
    Row{Op::HalfAdd, "vhaddq_s$e($a, $b)"},
    Row{Op::HalfSubtract, "vhsubq_s$e($a, $b)"},
    Row{Op::Multiply, "vqrdmulhq_s$e($a, $b)"},
    Row{Op::MultiplyComplex, "volute_neon_rotation_$Q($a, $b)"},
    shuffle(ShuffleKind::InterleaveLow, "VOLUTE_NEON_SHUFFLE(vzip1q, $g, $e, $a, $b)"),
    shuffle(ShuffleKind::InterleaveHigh, "VOLUTE_NEON_SHUFFLE(vzip2q, $g, $e, $a, $b)"),
    shuffle(ShuffleKind::InterleaveEven, "VOLUTE_NEON_SHUFFLE(vtrn1q, $g, $e, $a, $b)"),
    shuffle(ShuffleKind::InterleaveOdd, "VOLUTE_NEON_SHUFFLE(vtrn2q, $g, $e, $a, $b)"),
    shuffle(ShuffleKind::EvenLanes, "VOLUTE_NEON_SHUFFLE(vuzp1q, $g, $e, $a, $b)"),
    shuffle(ShuffleKind::OddLanes, "VOLUTE_NEON_SHUFFLE(vuzp2q, $g, $e, $a, $b)"),
    shuffle(ShuffleKind::SwapNeighbours, "vrev32q_s16($a)", Width::Any, Precision::Q15),
    shuffle(ShuffleKind::SwapNeighbours, "vrev64q_s32($a)"),
    Row{Op::Permute, "volute_neon_permute_$Q($a, $b, volute_neon_lanes_$Q($n))"},
};

/// These two have only q15.
constexpr std::array fixed_generic_rows{
    Row{Op::Load, "volute_q15x8_load($p, $L)"},
    Row{Op::Broadcast, "VOLUTE_VECTOR(volute_q15x8, $m, $m, $m, $m, $m, $m, $m, $m)"},
    Row{Op::Prefetch, prefetch_pattern},
    Row{Op::Store, "volute_q15x8_store($p, $L, $a)"},
    saturating(Op::Add, "volute_q15x8_saturated_sum($a, $b)"),
    Row{Op::Add, "volute_q15x8_sum($a, $b)"},
    saturating(Op::Subtract, "volute_q15x8_saturated_difference($a, $b)"),
    Row{Op::Subtract, "volute_q15x8_difference($a, $b)"},
    Row{Op::HalfAdd, "(($a ^ $b) >> 1) + ($a & $b)"},
    Row{Op::HalfSubtract, "(($a ^ $b) >> 1) - (~$a & $b)"},
    Row{Op::Xor, "$a ^ $b"},
    Row{Op::Multiply, "volute_q15x8_product($a, $b)"},
    saturating(Op::MultiplyComplex, "volute_q15x8_rotation($a, $b, 1)"),
    Row{Op::MultiplyComplex, "volute_q15x8_rotation($a, $b, 0)"},
    Row{Op::Shuffle, "VOLUTE_SHUFFLE(volute_q15x8, $a, $b, $M)"},
    Row{Op::Permute, "VOLUTE_SHUFFLE(volute_q15x8, $a, $b, $n)"},
};

/// They come before the generic ones.
constexpr std::array fixed_wasm_rows{
    saturating(Op::Add, "(volute_q15x8)wasm_i16x8_add_sat((v128_t)$a, (v128_t)$b)"),
    saturating(Op::Subtract, "(volute_q15x8)wasm_i16x8_sub_sat((v128_t)$a, (v128_t)$b)"),
    Row{Op::Average, "(volute_q15x8)wasm_u16x8_avgr((v128_t)$a, (v128_t)$b)"},
    Row{Op::Multiply, "(volute_q15x8)wasm_i16x8_q15mulr_sat((v128_t)$a, (v128_t)$b)"},
    Row{Op::MultiplyComplex, "VOLUTE_WASM_ROTATION_Q15($a, $b)"},
};

}  // namespace

constexpr Syntax fixed_c{"volute_$Qx2", "volute_pair_$Q($a, $a)", "volute_pair_$Q($a)",
                         fixed_c_rows};
constexpr Syntax fixed_x86{"__m$ri", "_mm$w_set1_epi$e($a)", "_mm$w_set_epi$e($A)", fixed_x86_rows,
                           true};
constexpr Syntax fixed_neon{"int$v_t", "vdupq_n_s$e($a)", "volute_neon_lanes_$Q($a)",
                            fixed_neon_rows};
constexpr Syntax fixed_generic{"volute_q15x8", "", "VOLUTE_VECTOR(volute_q15x8, $a)",
                               fixed_generic_rows};
constexpr Syntax fixed_wasm{"volute_q15x8",  "",    "VOLUTE_VECTOR(volute_q15x8, $a)",
                            fixed_wasm_rows, false, fixed_generic_rows};

}  // namespace volute::spelling
