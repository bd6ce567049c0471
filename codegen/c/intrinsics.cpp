#include "codegen/c/intrinsics.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <stdexcept>

#include "codegen/c/conversions.hpp"

namespace volute {
namespace {

enum class Width { Any, OneLane, HalfBlock, TwoBlocks, FourBlocks };

/// The first row that fits an instruction spells it. The fields of a pattern are:
///
///   $a $b $c   the operands            $i   the immediate
///   $m         the real in memory      $j $k  its lowest two bits, and the rest
///   $p         its address             $n   the list of a permutation
///   $t         `s` or `d`              $d   nothing or `d`
///   $e         `32` or `64`            $l   `l` or nothing
///   $r         the bits of a register  $w   the same, or nothing for 128
///   $R         twice those bits        $x   `s` for one lane, and `p` for more
///   $v         its reals, as `32x4`    $h   those of half of it
///   $q         those of a quarter      $T   `float` or `double`
///
/// Where two are given, the first is for `float`.
struct Row {
  Op op;
  std::string_view pattern;
  Width width = Width::Any;
  std::optional<ShuffleKind> shuffle{};
  /// Whether it is only for instructions whose two operands are one.
  bool one_source = false;
};

constexpr std::array c_rows{
    Row{Op::Load, "$m"},
    Row{Op::Store, "$m = $a"},
    Row{Op::Add, "$a + $b"},
    Row{Op::Subtract, "$a - $b"},
    Row{Op::Multiply, "$a * $b"},
    Row{Op::Negate, "-$a"},
    Row{Op::SquareRoot, "volute_sqrt_f$e($a)"},
    Row{Op::Divide, "$a / $b"},
    Row{Op::Minimum, "$a < $b ? $a : $b"},
    Row{Op::Maximum, "$a > $b ? $a : $b"},
    Row{Op::And, "volute_real_f$e(volute_bits_f$e($a) & volute_bits_f$e($b))"},
    Row{Op::AndNot, "volute_real_f$e(~volute_bits_f$e($a) & volute_bits_f$e($b))"},
    Row{Op::Or, "volute_real_f$e(volute_bits_f$e($a) | volute_bits_f$e($b))"},
    Row{Op::Xor, "volute_real_f$e(volute_bits_f$e($a) ^ volute_bits_f$e($b))"},
    Row{Op::ShiftLeft, "volute_real_f$e(volute_bits_f$e($a) << $i)"},
    Row{Op::ShiftRight, "volute_real_f$e(volute_bits_f$e($a) >> $i)"},
    Row{Op::Less, "($T)($a < $b)"},
    Row{Op::Equal, "($T)($a == $b)"},
    Row{Op::Select, "$a != 0 ? $b : $c"},
};

/// They come before those of C.
constexpr std::array cuda_rows{
    Row{Op::SquareRoot, "sqrt($a)"},
    Row{Op::MultiplyAdd, "fma($a, $b, $c)"},
    Row{Op::MultiplySubtract, "fma($a, $b, -$c)"},
    Row{Op::NegatedMultiplyAdd, "fma(-$a, $b, $c)"},
    Row{Op::NegatedMultiplySubtract, "fma(-$a, $b, -$c)"},
};

/// It may look past the end of an array, so the address is an integer.
constexpr std::string_view prefetch = "VOLUTE_PREFETCH((uintptr_t)($p) + $i)";

constexpr std::array x86_rows{
    Row{Op::Load, "_mm_load_s$t($p)", Width::OneLane},
    Row{Op::Load, "_mm_castsi128_ps(_mm_loadl_epi64((const __m128i *)($p)))", Width::HalfBlock},
    Row{Op::Load, "_mm$w_loadu_p$t($p)"},
    Row{Op::Broadcast, "_mm$w_set1_p$t($m)"},
    Row{Op::LoadDuplicated, "_mm$w_move$ldup_p$t(_mm$w_loadu_p$t($p))"},
    Row{Op::Prefetch, prefetch},
    Row{Op::Store, "_mm_store_s$t($p, $a)", Width::OneLane},
    Row{Op::Store, "_mm_storel_epi64((__m128i *)($p), _mm_castps_si128($a))", Width::HalfBlock},
    Row{Op::Store, "_mm$w_storeu_p$t($p, $a)"},
    Row{Op::Add, "_mm$w_add_$x$t($a, $b)"},
    Row{Op::Subtract, "_mm$w_sub_$x$t($a, $b)"},
    Row{Op::Multiply, "_mm$w_mul_$x$t($a, $b)"},
    Row{Op::Negate, "_mm$w_xor_p$t($a, _mm$w_set1_p$t(-0.0f))"},
    Row{Op::MultiplyAdd, "_mm$w_fmadd_$x$t($a, $b, $c)"},
    Row{Op::MultiplySubtract, "_mm$w_fmsub_$x$t($a, $b, $c)"},
    Row{Op::NegatedMultiplyAdd, "_mm$w_fnmadd_$x$t($a, $b, $c)"},
    Row{Op::NegatedMultiplySubtract, "_mm$w_fnmsub_$x$t($a, $b, $c)"},
    Row{Op::MultiplyAlternate, "_mm$w_fmaddsub_p$t($a, $b, $c)"},
    Row{Op::Divide, "_mm$w_div_$x$t($a, $b)"},
    Row{Op::SquareRoot, "_mm$w_sqrt_p$t($a)"},
    Row{Op::Minimum, "_mm$w_min_p$t($a, $b)"},
    Row{Op::Maximum, "_mm$w_max_p$t($a, $b)"},
    Row{Op::And, "_mm$w_and_p$t($a, $b)"},
    Row{Op::AndNot, "_mm$w_andnot_p$t($a, $b)"},
    Row{Op::Or, "_mm$w_or_p$t($a, $b)"},
    Row{Op::Xor, "_mm$w_xor_p$t($a, $b)"},
    Row{Op::ShiftLeft, "_mm$w_castsi$r_p$t(_mm$w_slli_epi$e(_mm$w_castp$t_si$r($a), $i))"},
    Row{Op::ShiftRight, "_mm$w_castsi$r_p$t(_mm$w_srli_epi$e(_mm$w_castp$t_si$r($a), $i))"},
    Row{Op::Less,
        "_mm512_castsi512_p$t(_mm512_movm_epi$e(_mm512_cmp_p$t_mask($a, $b, _CMP_LT_OQ)))",
        Width::FourBlocks},
    Row{Op::Less, "_mm256_cmp_p$t($a, $b, _CMP_LT_OQ)", Width::TwoBlocks},
    Row{Op::Less, "_mm_cmplt_p$t($a, $b)"},
    Row{Op::Equal,
        "_mm512_castsi512_p$t(_mm512_movm_epi$e(_mm512_cmp_p$t_mask($a, $b, _CMP_EQ_OQ)))",
        Width::FourBlocks},
    Row{Op::Equal, "_mm256_cmp_p$t($a, $b, _CMP_EQ_OQ)", Width::TwoBlocks},
    Row{Op::Equal, "_mm_cmpeq_p$t($a, $b)"},
    Row{Op::Select, "_mm256_blendv_p$t($c, $b, $a)", Width::TwoBlocks},
    Row{Op::Select, "_mm$w_or_p$t(_mm$w_and_p$t($a, $b), _mm$w_andnot_p$t($a, $c))"},
    Row{Op::Shuffle, "_mm$w_unpacklo_p$t($a, $b)", Width::Any, ShuffleKind::InterleaveLow},
    Row{Op::Shuffle, "_mm$w_unpackhi_p$t($a, $b)", Width::Any, ShuffleKind::InterleaveHigh},
    Row{Op::Shuffle, "_mm512_mask_blend_p$t($i, $a, $b)", Width::FourBlocks, ShuffleKind::Blend},
    Row{Op::Shuffle, "_mm$w_blend_p$t($a, $b, $i)", Width::Any, ShuffleKind::Blend},
    Row{Op::Shuffle, "_mm$w_shuffle_p$t($a, $b, $i)", Width::Any, ShuffleKind::Select},
    Row{.op = Op::Permute,
        .pattern = "_mm512_permutexvar_p$t(_mm512_setr_epi$e($n), $a)",
        .one_source = true},
    Row{Op::Permute, "_mm512_permutex2var_p$t($a, _mm512_setr_epi$e($n), $b)"},
    Row{Op::LowHalf, "_mm$R_castp$t$R_p$t$r($a)"},
    Row{Op::HighHalf, "_mm256_extractf128_p$t($a, 1)"},
    Row{Op::JoinHalves, "_mm512_insertf$h(_mm512_castp$t256_p$t512($a), $b, 1)", Width::FourBlocks},
    Row{Op::JoinHalves, "_mm256_insertf128_p$t(_mm256_castp$t128_p$t256($a), $b, 1)"},
    Row{Op::SelectBlocks, "_mm512_shuffle_f$q($a, $b, $i)", Width::FourBlocks},
    // If Clang sees that the operands are one, it takes an instruction that is slower on AMD.
    Row{.op = Op::SelectBlocks,
        .pattern = "_mm256_permute2f128_p$t($a, VOLUTE_PIN($a), $i)",
        .one_source = true},
    Row{Op::SelectBlocks, "_mm256_permute2f128_p$t($a, $b, $i)"},
};

// Arithmetic on fewer lanes than a vector has is done on all of them.
constexpr std::array neon_rows{
    Row{Op::Load, "vld1q_dup_f$e($p)", Width::OneLane},
    Row{Op::Load, "vcombine_f32(vld1_f32($p), vdup_n_f32(0))", Width::HalfBlock},
    Row{Op::Load, "vld1q_f$e($p)"},
    Row{Op::Broadcast, "vld1q_dup_f$e($p)"},
    Row{Op::Prefetch, prefetch},
    Row{Op::Store, "vst1q_lane_f$e($p, $a, 0)", Width::OneLane},
    Row{Op::Store, "vst1_f32($p, vget_low_f32($a))", Width::HalfBlock},
    Row{Op::Store, "vst1q_f$e($p, $a)"},
    Row{Op::Add, "vaddq_f$e($a, $b)"},
    Row{Op::Subtract, "vsubq_f$e($a, $b)"},
    Row{Op::Multiply, "vmulq_f$e($a, $b)"},
    Row{Op::Negate, "vnegq_f$e($a)"},
    Row{Op::MultiplyAdd, "vfmaq_f$e($c, $a, $b)"},
    Row{Op::NegatedMultiplyAdd, "vfmsq_f$e($c, $a, $b)"},
    Row{Op::Divide, "vdivq_f$e($a, $b)"},
    Row{Op::SquareRoot, "vsqrtq_f$e($a)"},
    Row{Op::Minimum, "vminnmq_f$e($a, $b)"},
    Row{Op::Maximum, "vmaxnmq_f$e($a, $b)"},
    Row{Op::And,
        "vreinterpretq_f$e_u$e(vandq_u$e(vreinterpretq_u$e_f$e($a), vreinterpretq_u$e_f$e($b)))"},
    Row{Op::AndNot,
        "vreinterpretq_f$e_u$e(vbicq_u$e(vreinterpretq_u$e_f$e($b), vreinterpretq_u$e_f$e($a)))"},
    Row{Op::Or,
        "vreinterpretq_f$e_u$e(vorrq_u$e(vreinterpretq_u$e_f$e($a), vreinterpretq_u$e_f$e($b)))"},
    Row{Op::Xor,
        "vreinterpretq_f$e_u$e(veorq_u$e(vreinterpretq_u$e_f$e($a), vreinterpretq_u$e_f$e($b)))"},
    Row{Op::ShiftLeft, "vreinterpretq_f$e_u$e(vshlq_n_u$e(vreinterpretq_u$e_f$e($a), $i))"},
    Row{Op::ShiftRight, "vreinterpretq_f$e_u$e(vshrq_n_u$e(vreinterpretq_u$e_f$e($a), $i))"},
    Row{Op::Less, "vreinterpretq_f$e_u$e(vcltq_f$e($a, $b))"},
    Row{Op::Equal, "vreinterpretq_f$e_u$e(vceqq_f$e($a, $b))"},
    Row{Op::Select, "vbslq_f$e(vreinterpretq_u$e_f$e($a), $b, $c)"},
    Row{Op::Shuffle, "vzip1q_f$e($a, $b)", Width::Any, ShuffleKind::InterleaveLow},
    Row{Op::Shuffle, "vzip2q_f$e($a, $b)", Width::Any, ShuffleKind::InterleaveHigh},
    Row{Op::Shuffle, "vtrn1q_f32($a, $b)", Width::Any, ShuffleKind::InterleaveEven},
    Row{Op::Shuffle, "vtrn2q_f32($a, $b)", Width::Any, ShuffleKind::InterleaveOdd},
    Row{Op::Shuffle, "vuzp1q_f32($a, $b)", Width::Any, ShuffleKind::EvenLanes},
    Row{Op::Shuffle, "vuzp2q_f32($a, $b)", Width::Any, ShuffleKind::OddLanes},
    Row{Op::Shuffle, "vcombine_f32(vget_low_f32($a), vget_low_f32($b))", Width::Any,
        ShuffleKind::LowHalves},
    Row{Op::Shuffle, "vcombine_f32(vget_high_f32($a), vget_high_f32($b))", Width::Any,
        ShuffleKind::HighHalves},
    Row{Op::Shuffle, "vrev64q_f32($a)", Width::Any, ShuffleKind::SwapNeighbours},
    Row{Op::Shuffle, "vextq_f$e($a, $b, $j)", Width::Any, ShuffleKind::Slide},
    Row{Op::Shuffle, "vcopyq_laneq_f$e($a, $j, $b, $k)", Width::Any, ShuffleKind::Insert},
    Row{Op::Permute, "volute_permute($a, $b, $n)"},
};

/// The spellings that are not those of instructions.
struct Syntax {
  std::string_view type;
  /// A constant with one value $a in all lanes, and one with the list of values $a.
  std::string_view splat;
  std::string_view list;
  std::span<const Row> rows;
  /// Whether the compiler is held to the order of the instructions.
  bool pins = false;
  /// For what its own rows do not spell.
  std::span<const Row> further_rows{};
};

constexpr Syntax c_syntax{"", "$a", "", c_rows};
constexpr Syntax x86_syntax{"__m$r$d", "_mm$w_set1_p$t($a)", "_mm$w_setr_p$t($a)", x86_rows, true};
constexpr Syntax neon_syntax{"float$v_t", "vdupq_n_f$e($a)", "volute_lanes_f$e($a)", neon_rows};

constexpr std::string_view immintrin =
    R"(#if defined(__GNUC__) && !defined(__clang__)
/* As C++, GCC 12 warns of its own intrinsics for AVX-512. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#include <immintrin.h>
#pragma GCC diagnostic pop
#else
#include <immintrin.h>
#endif
#if defined(_MSC_VER) && defined(__clang__) && __clang_major__ < 19
/* For Microsoft's ABI, it has left out what the command line does not ask for. */
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <fmaintrin.h>
#include <avx512fintrin.h>
#include <avx512dqintrin.h>
#endif
)";

// An unoptimised build of several variants has the scalar one alone.
constexpr std::string_view x86_64 = "VOLUTE_X86_64 && VOLUTE_OPTIMISED";
constexpr std::string_view aarch64 = "VOLUTE_AARCH64 && VOLUTE_OPTIMISED";

// Leaf 1: FMA, OSXSAVE and AVX. Leaf 7: AVX2, and AVX-512 F, DQ and VL.
constexpr unsigned avx_bits = 1U << 12U | 1U << 27U | 1U << 28U;
constexpr unsigned avx2_bits = 1U << 5U;
constexpr unsigned avx512_bits = avx2_bits | 1U << 16U | 1U << 17U | 1U << 31U;

using Field = std::pair<char, std::string_view>;

/// Fields that are not in the list stay as they are.
std::string fill(std::string_view pattern, std::initializer_list<Field> fields) {
  std::string text;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const auto* field = std::ranges::find_if(fields, [&](const Field& each) {
      return pattern[i] == '$' && pattern[i + 1] == each.first;
    });
    if (field == fields.end()) {
      text += pattern[i];
    } else {
      text += field->second;
      ++i;
    }
  }
  return text;
}

std::string lane_list(const std::vector<double>& lanes) {
  return fmt::format("{:.0f}", fmt::join(lanes, ", "));
}

}  // namespace

struct Intrinsics::Dialect {
  std::string_view isa;
  std::string_view preamble;
  std::string_view features;
  Syntax syntax;
  Platform platform;
};

Intrinsics::Intrinsics(const Target& target) : target_(target) {
  static constexpr std::array dialects{
      Dialect{"scalar", "", "", c_syntax, {"any", ""}},
      Dialect{"sse2", "#include <emmintrin.h>\n", "sse2", x86_syntax, {"x86-64", x86_64}},
      Dialect{"avx2",
              immintrin,
              "avx2,fma",
              x86_syntax,
              {"x86-64 with AVX2 and FMA", x86_64, {{avx_bits, avx2_bits, 0x06}}}},
      Dialect{"avx512",
              immintrin,
              "avx2,fma,avx512f,avx512dq,avx512vl",
              x86_syntax,
              {"x86-64 with AVX-512 F, DQ and VL", x86_64, {{avx_bits, avx512_bits, 0xE6}}}},
      Dialect{"neon", "#include <arm_neon.h>\n", "", neon_syntax, {"AArch64", aarch64}},
      Dialect{"cuda",
              "",
              "",
              {"", "$a", "", cuda_rows, false, c_rows},
              {"an NVIDIA GPU of compute capability 8.0 or later", ""}},
  };
  dialect_ = std::ranges::find_if(
      dialects, [&](const Dialect& each) { return each.isa == target.isa->name; });
  if (dialect_ == dialects.end()) throw std::logic_error("an instruction set has no spelling");
}

std::string_view Intrinsics::preamble() const { return dialect_->preamble; }

std::string_view Intrinsics::features() const { return dialect_->features; }
bool Intrinsics::pins() const { return dialect_->syntax.pins; }
const Platform& Intrinsics::platform() const { return dialect_->platform; }

std::string c_literal(double value, ScalarType type) {
  if (!is_floating(type)) return std::to_string(static_cast<Size>(value));
  if (std::isinf(value))
    return fmt::format("({}){}VOLUTE_INFINITY", c_name_of(type), value < 0 ? "-" : "");
  std::string text = with_number_type(
      type, [&](auto zero) { return fmt::format("{}", static_cast<decltype(zero)>(value)); });
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return text += info_of(type).suffix;
}

std::string Intrinsics::type(int lanes) const {
  return dialect_->syntax.type.empty() ? std::string(c_name_of(target_.precision))
                                       : sized(dialect_->syntax.type, lanes);
}

std::string Intrinsics::constant(int lanes, std::vector<double> values) const {
  const bool uniform = values.size() == 1;
  if (!uniform) values.resize(std::max<Size>(lanes, target_.block_lanes()));
  std::string list;
  for (const double value : values)
    list += (list.empty() ? "" : ", ") + c_literal(value, target_.precision);
  return fill(sized(uniform ? dialect_->syntax.splat : dialect_->syntax.list, lanes),
              {{'a', list}});
}

std::string Intrinsics::expression(const Instruction& instruction, const BasicBlock& block,
                                   const std::array<std::string, 3>& operands,
                                   const std::string& address, const std::string& element) const {
  const int lanes = instruction.lanes;
  const Width width = lanes == 1                          ? Width::OneLane
                      : lanes < target_.block_lanes()     ? Width::HalfBlock
                      : lanes > 2 * target_.block_lanes() ? Width::FourBlocks
                      : lanes > target_.block_lanes()     ? Width::TwoBlocks
                                                          : Width::Any;
  const auto fits = [&](const Row& each) {
    return each.op == instruction.op && (each.width == Width::Any || each.width == width) &&
           each.shuffle.value_or(instruction.shuffle) == instruction.shuffle &&
           (!each.one_source || operands[0] == operands[1]);
  };
  const auto pattern = [&]() -> std::string {
    if (instruction.converts()) return converting_access(instruction, target_);
    for (const std::span<const Row> rows : {dialect_->syntax.rows, dialect_->syntax.further_rows}) {
      if (const auto row = std::ranges::find_if(rows, fits); row != rows.end())
        return std::string(row->pattern);
    }
    throw std::logic_error("an instruction has no spelling");
  };
  return fill(
      sized(pattern(), lanes),
      {{'a', operands[0]},
       {'b', operands[1]},
       {'c', operands[2]},
       {'i', fmt::format("{:#x}", instruction.immediate)},
       {'j', std::to_string(instruction.immediate % 4)},
       {'k', std::to_string(instruction.immediate / 4)},
       {'n',
        instruction.op == Op::Permute ? lane_list(block.constants[instruction.immediate]) : ""},
       {'m', element},
       {'p', address}});
}

std::string Intrinsics::sized(std::string_view pattern, int lanes) const {
  const std::string_view letter = info_of(target_.precision).letter;
  const Size real_bits = 8 * bytes_of(target_.precision),
             reals = std::max<Size>(lanes, target_.block_lanes());
  const std::string bits = std::to_string(reals * real_bits);
  return fill(pattern, {{'t', letter},
                        {'T', c_name_of(target_.precision)},
                        {'d', letter == "s" ? "" : letter},
                        {'l', letter == "s" ? "l" : ""},
                        {'e', std::to_string(real_bits)},
                        {'r', bits},
                        {'w', bits == "128" ? "" : bits},
                        {'R', std::to_string(2 * reals * real_bits)},
                        {'v', fmt::format("{}x{}", real_bits, reals)},
                        {'h', fmt::format("{}x{}", real_bits, reals / 2)},
                        {'q', fmt::format("{}x{}", real_bits, reals / 4)},
                        {'x', lanes == 1 ? "s" : "p"}});
}

}  // namespace volute
