#include "machine/host.hpp"

#ifdef _M_X64
#include <intrin.h>

#include <array>
#endif

namespace volute {

std::optional<Architecture> host_architecture() {
#if defined(__x86_64__) || defined(_M_X64)
  return Architecture::X86_64;
#elif defined(__AARCH64EL__) || defined(_M_ARM64)
  return Architecture::AArch64;
#elif defined(__riscv_v) || defined(__VSX__) || defined(__VX__) || defined(__loongarch_sx)
  return Architecture::Other;
#else
  return std::nullopt;
#endif
}

#if defined(__x86_64__) && defined(__GNUC__)

bool host_has_avx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

bool host_has_avx512() {
  return host_has_avx2() && __builtin_cpu_supports("avx512f") &&
         __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
         __builtin_cpu_supports("avx512bw");
}

#elif defined(_M_X64)

namespace {

/// Whether CPUID's leaf 7 has these bits beside FMA and AVX, and the system saves these registers.
bool x86_has(unsigned bits, unsigned saved) {
  constexpr unsigned fma_osxsave_avx = 1U << 12U | 1U << 27U | 1U << 28U;
  const auto word = [](int leaf, int number) {
    std::array<int, 4> words{};
    __cpuidex(words.data(), leaf, 0);
    return static_cast<unsigned>(words.at(number));
  };
  return word(0, 0) >= 7 && (word(1, 2) & fma_osxsave_avx) == fma_osxsave_avx &&
         (word(7, 1) & bits) == bits && (_xgetbv(0) & saved) == saved;
}

}  // namespace

bool host_has_avx2() {
  static const bool has = x86_has(1U << 5U, 0x06);
  return has;
}

bool host_has_avx512() {
  static const bool has = x86_has(1U << 5U | 1U << 16U | 1U << 17U | 1U << 30U | 1U << 31U, 0xE6);
  return has;
}

#else

bool host_has_avx2() { return false; }
bool host_has_avx512() { return false; }

#endif

}  // namespace volute
