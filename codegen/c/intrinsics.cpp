#include "codegen/c/intrinsics.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "codegen/c/conversions.hpp"
#include "codegen/c/spellings/syntax.hpp"

namespace volute {
namespace {

using spelling::Trait;
using spelling::Width;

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
#include <avx512bwintrin.h>
#endif
)";

constexpr std::string_view x86_64 = "VOLUTE_X86_64", aarch64 = "VOLUTE_AARCH64";
constexpr std::string_view simd128 = "#include <wasm_simd128.h>\n";
constexpr std::string_view mve = "#include <arm_mve.h>\n";
constexpr std::string_view mve_for_floats = R"(#include <arm_mve.h>
#if !(__ARM_FEATURE_MVE & 2)
#error "This code needs Helium with floating point. Generate it with --isa scalar, or in q15 or q31."
#endif
)";

// Leaf 1: FMA, OSXSAVE and AVX. Leaf 7: AVX2, and AVX-512 F, DQ, VL and BW.
constexpr unsigned avx_bits = 1U << 12U | 1U << 27U | 1U << 28U;
constexpr unsigned avx2_bits = 1U << 5U;
constexpr unsigned avx512_bits = avx2_bits | 1U << 16U | 1U << 17U | 1U << 31U;
constexpr unsigned avx512bw_bits = avx512_bits | 1U << 30U;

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

/// A permutation or a list of offsets, filled up to a block.
std::vector<int> list_of(const Instruction& instruction, const BasicBlock& block,
                         const Target& target) {
  if (instruction.op != Op::Permute && !instruction.scattered) return {};
  const std::vector<double>& numbers = block.constants[instruction.immediate];
  std::vector<int> list(numbers.begin(), numbers.end());
  list.resize(std::max(count_of(list), target.block_lanes()));
  return list;
}

std::string from_the_end(const std::vector<int>& list) {
  return fmt::format("{}", fmt::join(list.rbegin(), list.rend(), ", "));
}

std::vector<int> in_pairs(const std::vector<int>& lanes) {
  std::vector<int> pairs;
  for (std::size_t i = 0; i < lanes.size(); i += 2) pairs.push_back(lanes[i] / 2);
  return pairs;
}

std::vector<int> in_bytes(const std::vector<int>& lanes, const Target& target) {
  const auto each = static_cast<int>(bytes_of(target.precision));
  std::vector<int> bytes;
  for (const int lane : lanes) {
    for (int byte = 0; byte < each; ++byte)
      bytes.push_back(lane % static_cast<int>(target.block_lanes()) * each + byte);
  }
  return bytes;
}

/// The lanes of the second operand follow those of the first.
std::vector<Size> shuffled_lanes(const Instruction& shuffle, const BasicBlock& block,
                                 const Target& target) {
  std::vector<Size> sources;
  for (const auto& [operand, lane] : lane_sources(shuffle, block, target))
    sources.push_back(operand * Size{shuffle.lanes} + lane);
  return sources;
}

bool has_trait(const Instruction& instruction, Trait trait, const std::vector<int>& list,
               const BasicBlock& block, const Target& target) {
  const bool one_source = instruction.operands[0] == instruction.operands[1];
  bool within_blocks = one_source, pairs = true;
  for (Size i = 0; i < count_of(list); ++i) {
    within_blocks = within_blocks && list[i] / target.block_lanes() == i / target.block_lanes();
    pairs = pairs && list[i] == list[i - i % 2] / 2 * 2 + i % 2;
  }
  switch (trait) {
    case Trait::None: break;
    case Trait::OneSource: return one_source;
    case Trait::WithinBlocks: return within_blocks;
    case Trait::InPairs: return pairs;
    case Trait::Saturating: return instruction.saturates;
    case Trait::Scattered: return instruction.scattered;
    case Trait::ByConstant: {
      const Instruction& first = block.instructions[instruction.operands[0]];
      return first.op == Op::Constant && block.constants[first.immediate].size() == 1;
    }
    case Trait::AtOffset:
      return instruction.address.offset <= target.isa->reach &&
             std::ranges::any_of(block.instructions, [&](const Instruction& each) {
               return accesses_memory(each.op) && each.address != instruction.address &&
                      each.address.pointer == instruction.address.pointer;
             });
    case Trait::OddLanes: return instruction.immediate == 0xAA;
    case Trait::Partial: return instruction.lanes < target.block_lanes();
  }
  return true;
}

Width width_of(Size lanes, Size block_lanes) {
  return lanes == 1                ? Width::OneLane
         : 2 * lanes < block_lanes ? Width::QuarterBlock
         : lanes < block_lanes     ? Width::HalfBlock
         : lanes > 2 * block_lanes ? Width::FourBlocks
         : lanes > block_lanes     ? Width::TwoBlocks
                                   : Width::Any;
}

}  // namespace

struct Intrinsics::Dialect {
  std::string_view isa;
  bool fixed_point;
  std::string_view preamble;
  std::string_view features;
  const spelling::Syntax& syntax;
  Platform platform;
};

Intrinsics::Intrinsics(const Target& target) : target_(target) {
  using namespace spelling;
  constexpr Platform avx2{"x86-64 with AVX2 and FMA", x86_64, {{avx_bits, avx2_bits, 0x06}}};
  constexpr Platform with_simd128{"WebAssembly with SIMD", "VOLUTE_WASM"},
      with_vectors{"any, in the vector types of GCC and Clang", "VOLUTE_GENERIC"};
  static constexpr std::array dialects{
      Dialect{"scalar", false, "", "", c, {"any", ""}},
      Dialect{"scalar", true, "", "", fixed_c, {"any", ""}},
      Dialect{"sse2", false, "#include <emmintrin.h>\n", "sse2", x86, {"x86-64", x86_64}},
      Dialect{"avx2", false, immintrin, "avx2,fma", x86, avx2},
      Dialect{"avx2", true, immintrin, "avx2,fma", fixed_x86, avx2},
      Dialect{"avx512",
              false,
              immintrin,
              "avx2,fma,avx512f,avx512dq,avx512vl",
              x86,
              {"x86-64 with AVX-512 F, DQ and VL", x86_64, {{avx_bits, avx512_bits, 0xE6}}}},
      Dialect{"avx512",
              true,
              immintrin,
              "avx2,fma,avx512f,avx512dq,avx512vl,avx512bw",
              fixed_x86,
              {"x86-64 with AVX-512 F, DQ, VL and BW", x86_64, {{avx_bits, avx512bw_bits, 0xE6}}}},
      Dialect{"neon", false, "#include <arm_neon.h>\n", "", neon, {"AArch64", aarch64}},
      Dialect{"neon", true, "#include <arm_neon.h>\n", "", fixed_neon, {"AArch64", aarch64}},
      Dialect{"helium",
              false,
              mve_for_floats,
              "",
              helium,
              {"Cortex-M with Helium for floating point", "(VOLUTE_HELIUM >= 2)"}},
      Dialect{
          "helium", true, mve, "", fixed_helium, {"Cortex-M with Helium", "(VOLUTE_HELIUM >= 1)"}},
      Dialect{"wasm", false, simd128, "simd128", wasm, with_simd128},
      Dialect{"wasm", true, simd128, "simd128", fixed_wasm, with_simd128},
      Dialect{"generic", false, "", "", generic, with_vectors},
      Dialect{"generic", true, "", "", fixed_generic, with_vectors},
      Dialect{
          "cuda", false, "", "", cuda, {"an NVIDIA GPU of compute capability 8.0 or later", ""}},
  };
  dialect_ = std::ranges::find_if(dialects, [&](const Dialect& each) {
    return each.isa == target.isa->name && each.fixed_point == target.is_fixed_point();
  });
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
  const bool uniform = values.size() == 1 && !dialect_->syntax.splat.empty();
  const double filling = values.size() == 1 ? values.front() : 0;
  if (!uniform) values.resize(std::max<Size>(lanes, target_.block_lanes()), filling);
  std::vector<std::string> list;
  list.reserve(values.size());
  for (const double value : values) list.push_back(c_literal(value, target_.precision));
  return fill(sized(uniform ? dialect_->syntax.splat : dialect_->syntax.list, lanes),
              {{'a', fmt::format("{}", fmt::join(list, ", "))},
               {'A', fmt::format("{}", fmt::join(list.rbegin(), list.rend(), ", "))}});
}

std::string Intrinsics::expression(const Instruction& instruction, const BasicBlock& block,
                                   const std::array<std::string, 3>& operands,
                                   const std::string& address, const std::string& element) const {
  const int lanes = instruction.lanes, immediate = instruction.immediate;
  const Width width = width_of(lanes, target_.block_lanes());
  const std::vector<int> list = list_of(instruction, block, target_);
  const auto fits = [&](const spelling::Row& each) {
    return each.op == instruction.op && (each.width == Width::Any || each.width == width) &&
           each.shuffle.value_or(instruction.shuffle) == instruction.shuffle &&
           each.precision.value_or(target_.precision) == target_.precision &&
           has_trait(instruction, each.only, list, block, target_);
  };
  const auto pattern = [&]() -> std::string {
    if (instruction.converts()) return converting_access(instruction, target_);
    for (const auto rows : {dialect_->syntax.rows, dialect_->syntax.further_rows}) {
      if (const auto row = std::ranges::find_if(rows, fits); row != rows.end())
        return std::string(row->pattern);
    }
    throw std::logic_error("an instruction has no spelling");
  };
  std::string text = sized(pattern(), lanes);
  if (!list.empty())
    text = fill(text, {{'n', fmt::format("{}", fmt::join(list, ", "))},
                       {'N', from_the_end(list)},
                       {'P', from_the_end(in_pairs(list))},
                       {'Y', from_the_end(in_bytes(list, target_))}});
  if (instruction.op == Op::Shuffle)
    text = fill(text, {{'g', std::to_string(immediate)},
                       {'j', std::to_string(immediate % 4)},
                       {'k', std::to_string(immediate / 4)}});
  if (text.find("$M") != std::string::npos)
    text = fill(
        text,
        {{'M', fmt::format("{}", fmt::join(shuffled_lanes(instruction, block, target_), ", "))}});
  return fill(text, {{'a', operands[0]},
                     {'b', operands[1]},
                     {'c', operands[2]},
                     {'i', fmt::format("{:#x}", immediate)},
                     {'o', std::to_string(instruction.address.offset)},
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
                        {'Q', name_of(target_.precision)},
                        {'L', std::to_string(lanes)},
                        {'u', real_bits == 16 ? "h" : "w"},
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
