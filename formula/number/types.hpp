// The types of the values in generated code, as data.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>
#include <string_view>

#include "formula/number/float_format.hpp"
#include "formula/number/half.hpp"
#include "formula/number/integers.hpp"

namespace volute {

/// The integers are in the order in which C promotes them.
enum class ScalarType {
  F64,
  F32,
  // Fixed point: integers that stand for fractions from -1 to 1.
  Q15,
  Q31,
  // Those in which only a caller's arrays store reals, beside I32.
  F16,
  BF16,
  U8,
  I8,
  I16,
  // Complex factors: as tables of floats and of doubles are computed, and as a GPU computes them.
  Complex,
  WideComplex,
  Float2,
  Double2,
  Void,
  Bool,
  Int,
  I32,
  Unsigned,
  Offset,
  I64,
  Count
};

/// The type in which a transform computes.
using Precision = ScalarType;

struct ScalarInfo {
  std::string_view name;
  std::string_view c_name;
  /// 0 where the system decides.
  Size bytes = 0;
  /// For floating point: the format, and the suffix of C's literals and functions.
  FloatFormat format{};
  std::string_view suffix{};
  /// The letter of LAPACK and of Intel's intrinsics and libraries.
  std::string_view letter{};
  /// The complex types in which its tables are filled, and in which a GPU computes its twiddles.
  ScalarType table_factor = ScalarType::Void;
  ScalarType gpu_factor = ScalarType::Void;
  /// For one of those: the type of its parts, as far as expressions see them.
  ScalarType part = ScalarType::Void;
  /// For floating point in an array. C has the floats of 16 bits as integers, with no format.
  FloatFormat stored_format = format;
  /// For fixed point: the bits after the sign.
  int fraction_bits = 0;
};

inline const ScalarInfo& info_of(ScalarType type) {
  using enum ScalarType;
  static constexpr std::array table{
      ScalarInfo{"f64", "double", 8, {53, 1024}, "", "d", WideComplex, Double2},
      ScalarInfo{"f32", "float", 4, {24, 128}, "f", "s", Complex, Float2},
      ScalarInfo{.name = "q15", .c_name = "int16_t", .bytes = 2, .fraction_bits = 15},
      ScalarInfo{.name = "q31", .c_name = "int32_t", .bytes = 4, .fraction_bits = 31},
      ScalarInfo{.name = "f16", .c_name = "uint16_t", .bytes = 2, .stored_format = binary16},
      ScalarInfo{.name = "bf16", .c_name = "uint16_t", .bytes = 2, .stored_format = bfloat16},
      ScalarInfo{"u8", "uint8_t", 1},
      ScalarInfo{"i8", "int8_t", 1},
      ScalarInfo{"i16", "int16_t", 2},
      ScalarInfo{.name = "complex", .c_name = "volute_complex", .part = F64},
      ScalarInfo{.name = "wide_complex", .c_name = "volute_wide_complex", .part = F64},
      ScalarInfo{.name = "float2", .c_name = "float2", .part = F32},
      ScalarInfo{.name = "double2", .c_name = "double2", .part = F64},
      ScalarInfo{"void", "void"},
      ScalarInfo{"bool", "bool"},
      ScalarInfo{"int", "int", 4},
      ScalarInfo{"i32", "int32_t", 4},
      ScalarInfo{"unsigned", "unsigned", 4},
      ScalarInfo{"offset", "ptrdiff_t"},
      ScalarInfo{"i64", "long long", 8},
      ScalarInfo{"count", "size_t"},
  };
  return table.at(static_cast<std::size_t>(type));
}

inline std::string_view name_of(ScalarType type) { return info_of(type).name; }
inline std::string_view c_name_of(ScalarType type) { return info_of(type).c_name; }
inline Size bytes_of(ScalarType type) { return info_of(type).bytes; }
inline FloatFormat format_of(ScalarType type) { return info_of(type).format; }
inline bool is_floating(ScalarType type) { return format_of(type).digits > 0; }
inline int fraction_bits_of(ScalarType type) { return info_of(type).fraction_bits; }
inline bool is_fixed_point(ScalarType type) { return fraction_bits_of(type) > 0; }
/// The significant bits of a precision.
inline int digits_of(ScalarType type) {
  return is_fixed_point(type) ? fraction_bits_of(type) + 1 : format_of(type).digits;
}

inline constexpr std::array all_precisions{Precision::F64, Precision::F32, Precision::Q15,
                                           Precision::Q31};

inline bool is_half(ScalarType type) { return type == ScalarType::F16 || type == ScalarType::BF16; }

/// Those in which a caller's array can hold reals, in the order of sketch.h.
inline constexpr std::array stored_types{ScalarType::F64,  ScalarType::F32, ScalarType::F16,
                                         ScalarType::BF16, ScalarType::U8,  ScalarType::I8,
                                         ScalarType::I16,  ScalarType::I32};

/// The one of those that holds a type.
inline ScalarType stored_type_of(ScalarType type) {
  return type == ScalarType::Q15   ? ScalarType::I16
         : type == ScalarType::Q31 ? ScalarType::I32
                                   : type;
}

inline int number_of(ScalarType stored) {
  return static_cast<int>(std::ranges::find(stored_types, stored_type_of(stored)) -
                          stored_types.begin());
}

struct IntegerRange {
  Size lowest;
  Size highest;
};

/// Nothing for a stored type that is floating point.
inline std::optional<IntegerRange> range_of(ScalarType type) {
  if (info_of(type).stored_format.digits > 0) return std::nullopt;
  const Size count = Size{1} << 8 * bytes_of(type),
             lowest = type == ScalarType::U8 ? 0 : -count / 2;
  return IntegerRange{lowest, lowest + count - 1};
}

/// Calls `visit` with a zero of the C++ type for a floating-point precision.
template <class Visit>
auto with_number_type(Precision precision, Visit visit) {
  switch (precision) {
    case Precision::F64: return visit(0.0);
    case Precision::F32: return visit(0.0F);
    default: throw std::logic_error("no transform computes in this type");
  }
}

}  // namespace volute
