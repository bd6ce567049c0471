#include "codegen/c/conversions.hpp"

#include <fmt/format.h>

namespace volute {
namespace {

/// What a converting access moves.
struct Elements {
  ScalarType type;
  Size count;

  [[nodiscard]] Size size() const { return bytes_of(type); }
  [[nodiscard]] Size bytes() const { return count * size(); }
  [[nodiscard]] bool is_unsigned() const { return type == ScalarType::U8; }
};

std::string scalar_store(ScalarType type, std::string_view real) {
  return is_floating(type) ? fmt::format("$m = ({}){}", c_name_of(type), real)
                           : fmt::format("$m = ({})volute_nearest_f$e({})", c_name_of(type), real);
}

/// How the intrinsics for a register of so many bytes start, and its bits.
std::string mm(Size bytes) { return bytes <= 16 ? "_mm" : fmt::format("_mm{}", 8 * bytes); }
Size bits_for(Size bytes) { return 8 * std::max<Size>(bytes, 16); }

std::string x86_load(const Elements& elements, Precision precision, bool has_avx) {
  const Size bytes = elements.bytes();
  if (elements.count == 1) return "_mm_set_s$t(($T)$m)";
  if (elements.type == ScalarType::F64)
    return fmt::format("{0}_cvtpd_ps({0}_loadu_pd($p))", mm(bytes));
  std::string x = bytes <= 4   ? fmt::format("_mm_cvtsi32_si128(volute_load_bytes($p, {}))", bytes)
                  : bytes == 8 ? "_mm_loadl_epi64((const __m128i *)($p))"
                               : fmt::format("{0}_loadu_si{1}((const __m{1}i *)($p))", mm(bytes),
                                             bits_for(bytes));
  if (elements.type == ScalarType::F32)
    return fmt::format("_mm$w_cvtps_pd({}_castsi{}_ps({}))", mm(bytes), bits_for(bytes), x);
  const Size bits = 8 * elements.size();
  // Integers that are as wide as their doubles convert without a second shuffle.
  if (bits < 32 && precision == Precision::F64 && elements.count == 8)
    return fmt::format("_mm512_cvtepi64_pd(_mm512_cvtep{}{}_epi64({}))",
                       elements.is_unsigned() ? 'u' : 'i', bits, x);
  if (bits < 32 && has_avx) {
    x = fmt::format("{}_cvtep{}{}_epi32({})", mm(4 * elements.count),
                    elements.is_unsigned() ? 'u' : 'i', bits, x);
  } else if (bits < 32) {
    for (Size wide = bits; wide < 32; wide *= 2)
      x = fmt::format("_mm_unpacklo_epi{}(_mm_setzero_si128(), {})", wide, x);
    x = fmt::format("_mm_sr{}i_epi32({}, {})", elements.is_unsigned() ? 'l' : 'a', x, 32 - bits);
  }
  return fmt::format("_mm$w_cvtepi32_p$t({})", x);
}

/// The elements in the low bytes of a register of integers.
std::string x86_integers(const Elements& elements, Precision precision) {
  const Size wide = 4 * elements.count, bits = 8 * elements.size();
  std::string x = "_mm$w_cvtp$t_epi32($a)";
  // 2^31 comes out as the lowest integer, whose sign gives it away.
  if (bits == 32 && precision == Precision::F32)
    return fmt::format(
        "_mm$w_xor_si$r({0}, _mm$w_srai_epi32(_mm$w_andnot_si$r(_mm$w_castps_si$r($a), {0}), 31))",
        x);
  if (bits == 32) return x;
  if (wide == 64) return fmt::format("_mm512_cvtepi32_epi{}({})", bits, x);
  x = fmt::format("{0}_packs_epi32({1}, {0}_setzero_si{2}())", mm(wide), x, bits_for(wide));
  if (wide == 32) x = fmt::format("_mm256_castsi256_si128(_mm256_permute4x64_epi64({}, 8))", x);
  return bits == 16 ? x
                    : fmt::format("_mm_pack{}s_epi16({}, _mm_setzero_si128())",
                                  elements.is_unsigned() ? "u" : "", x);
}

std::string x86_store(const Elements& elements, Precision precision) {
  const Size bytes = elements.bytes();
  if (elements.count == 1) return scalar_store(elements.type, "_mm_cvts$t_f$e($a)");
  if (elements.type == ScalarType::F64)
    return fmt::format("{0}_storeu_pd($p, {0}_cvtps_pd($a))", mm(bytes));
  const std::string x =
      elements.type == ScalarType::F32
          ? fmt::format("{}_castps_si{}(_mm$w_cvtpd_ps($a))", mm(bytes), bits_for(bytes))
          : x86_integers(elements, precision);
  if (bytes <= 4) return fmt::format("volute_store_bytes($p, {}, _mm_cvtsi128_si32({}))", bytes, x);
  if (bytes == 8) return fmt::format("_mm_storel_epi64((__m128i *)($p), {})", x);
  return fmt::format("{0}_storeu_si{1}((__m{1}i *)($p), {2})", mm(bytes), bits_for(bytes), x);
}

std::string neon_load(const Elements& elements, Precision precision) {
  const Size bytes = elements.bytes();
  if (elements.count == 1) return "vdupq_n_f$e(($T)$m)";
  if (elements.type == ScalarType::F64)
    return "vcombine_f32(vcvt_f32_f64(vld1q_f64($p)), vdup_n_f32(0))";
  if (elements.type == ScalarType::F32) return "vcvt_f64_f32(vld1_f32($p))";
  const std::string word = fmt::format("(uint32_t)volute_load_bytes($p, {})", bytes);
  std::string x = bytes == 16 ? "vld1q_s32($p)" : "vcombine_s32(vld1_s32($p), vdup_n_s32(0))";
  if (elements.size() == 2)
    x = fmt::format("vmovl_s16({})", bytes == 8 ? "vld1_s16((const int16_t *)($p))"
                                                : fmt::format("vcreate_s16({})", word));
  if (elements.size() == 1)
    x = fmt::format("vmovl_s16(vget_low_s16({}))",
                    elements.is_unsigned()
                        ? fmt::format("vreinterpretq_s16_u16(vmovl_u8(vcreate_u8({})))", word)
                        : fmt::format("vmovl_s8(vcreate_s8({}))", word));
  return precision == Precision::F32 ? fmt::format("vcvtq_f32_s32({})", x)
                                     : fmt::format("vcvtq_f64_s64(vmovl_s32(vget_low_s32({})))", x);
}

std::string neon_store(const Elements& elements, Precision precision) {
  const Size bytes = elements.bytes();
  if (elements.count == 1) return scalar_store(elements.type, "vgetq_lane_f$e($a, 0)");
  if (elements.type == ScalarType::F64) return "vst1q_f64($p, vcvt_f64_f32(vget_low_f32($a)))";
  if (elements.type == ScalarType::F32) return "vst1_f32($p, vcvt_f32_f64($a))";
  std::string x = precision == Precision::F32
                      ? "vcvtnq_s32_f32($a)"
                      : "vcombine_s32(vmovn_s64(vcvtnq_s64_f64($a)), vdup_n_s32(0))";
  if (elements.size() == 4)
    return bytes == 16 ? fmt::format("vst1q_s32($p, {})", x)
                       : fmt::format("vst1_s32($p, vget_low_s32({}))", x);
  x = fmt::format("vmovn_s32({})", x);
  if (bytes == 8) return fmt::format("vst1_s16((int16_t *)($p), {})", x);
  if (elements.size() == 1) x = fmt::format("vmovn_s16(vcombine_s16({}, vdup_n_s16(0)))", x);
  return fmt::format("volute_store_bytes($p, {}, vget_lane_s32(vreinterpret_s32_s{}({}), 0))",
                     bytes, 8 * elements.size(), x);
}

/// Helium has no doubles, so those go one by one.
std::string helium_load(const Elements& elements) {
  if (elements.type == ScalarType::F64)
    return fmt::format("VOLUTE_VECTOR(float32x4_t, (float)$m, {}, 0, 0)",
                       elements.count > 1 ? "(float)($p)[1]" : "0");
  const char sign = elements.is_unsigned() ? 'u' : 's';
  return fmt::format("vcvtq_f32_{0}32(vldr{1}q_z_{0}32((const {2}int{3}_t *)($p), vctp32q($L)))",
                     sign, "bh w"[elements.size() - 1], elements.is_unsigned() ? "u" : "",
                     8 * elements.size());
}

std::string helium_store(const Elements& elements) {
  if (elements.type == ScalarType::F64)
    return fmt::format("$m = vgetq_lane_f32($a, 0){}",
                       elements.count > 1 ? ", ($p)[1] = vgetq_lane_f32($a, 1)" : "");
  return fmt::format(
      "VOLUTE_STORE_SOME(vstr{}q_p_s32, (int{}_t *)($p), vcvtnq_s32_f32($a), vctp32q($L))",
      "bh w"[elements.size() - 1], 8 * elements.size());
}

std::string wasm_load(const Elements& elements, Precision precision) {
  const Size bits = 8 * elements.bytes();
  if (elements.count == 1) return "wasm_f$v_splat(($T)$m)";
  std::string x = bits == 128
                      ? "wasm_v128_load($p)"
                      : fmt::format("wasm_v128_load{}_{}($p)", bits, bits < 32 ? "splat" : "zero");
  if (elements.type == ScalarType::F64) return fmt::format("wasm_f32x4_demote_f64x2_zero({})", x);
  if (elements.type == ScalarType::F32) return fmt::format("wasm_f64x2_promote_low_f32x4({})", x);
  if (elements.size() == 1)
    x = fmt::format("wasm_{0}16x8_extend_low_{0}8x16({1})", elements.is_unsigned() ? 'u' : 'i', x);
  if (elements.size() <= 2) x = fmt::format("wasm_i32x4_extend_low_i16x8({})", x);
  return fmt::format("wasm_f$v_convert{}_i32x4({})", precision == Precision::F64 ? "_low" : "", x);
}

std::string wasm_store(const Elements& elements, Precision precision) {
  if (elements.count == 1) return scalar_store(elements.type, "wasm_f$v_extract_lane($a, 0)");
  std::string x = fmt::format("wasm_i32x4_trunc_sat_f$v{}(wasm_f$v_nearest($a))",
                              precision == Precision::F64 ? "_zero" : "");
  if (elements.type == ScalarType::F64) x = "wasm_f64x2_promote_low_f32x4($a)";
  if (elements.type == ScalarType::F32) x = "wasm_f32x4_demote_f64x2_zero($a)";
  if (elements.size() <= 2) x = fmt::format("wasm_i16x8_narrow_i32x4({}, $a)", x);
  if (elements.size() == 1)
    x = fmt::format("wasm_{}8x16_narrow_i16x8({}, $a)", elements.is_unsigned() ? 'u' : 'i', x);
  return elements.bytes() == 16
             ? fmt::format("wasm_v128_store($p, {})", x)
             : fmt::format("wasm_v128_store{}_lane($p, {}, 0)", 8 * elements.bytes(), x);
}

std::string generic_load(const Elements& elements) {
  const bool integers = !is_floating(elements.type);
  std::string x = integers ? "VOLUTE_VECTOR(volute_i$v" : "VOLUTE_VECTOR(volute_f$v";
  for (Size lane = 0; lane < elements.count; ++lane)
    x += fmt::format(", {}((const {} *)($p))[{}]", integers ? "" : "($T)", c_name_of(elements.type),
                     lane);
  return integers ? fmt::format("__builtin_convertvector({}), volute_f$v)", x) : x + ')';
}

std::string generic_store(const Elements& elements) {
  return fmt::format("VOLUTE_STORE_LANES({}, $p, $L, {})", c_name_of(elements.type),
                     is_floating(elements.type) ? "$a" : "volute_rounded_$v($a)");
}

}  // namespace

std::string converting_access(const Instruction& instruction, const Target& target) {
  const Elements elements{instruction.stored, instruction.lanes};
  const Precision precision = target.precision;
  const bool loads = instruction.op == Op::Load;
  if (!target.isa->architecture) return loads ? "($T)$m" : scalar_store(elements.type, "$a");
  switch (*target.isa->architecture) {
    case Architecture::AArch64: return (loads ? neon_load : neon_store)(elements, precision);
    case Architecture::ArmM: return (loads ? helium_load : helium_store)(elements);
    case Architecture::Wasm: return (loads ? wasm_load : wasm_store)(elements, precision);
    case Architecture::Other: return (loads ? generic_load : generic_store)(elements);
    case Architecture::X86_64: break;
  }
  return loads ? x86_load(elements, precision, target.isa->vector_bytes > 16)
               : x86_store(elements, precision);
}

}  // namespace volute
