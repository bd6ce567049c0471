#include "machine/host.hpp"

#include <array>
#include <atomic>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(_M_X64)
#include <intrin.h>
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

#if defined(__x86_64__) || defined(_M_X64)

namespace {

enum class X86Level { Unknown, Sse2, Avx2, Avx512 };

/// EAX, EBX, ECX and EDX.
std::array<unsigned, 4> cpuid_leaf(int leaf) {
  std::array<unsigned, 4> words{};
#ifdef __x86_64__
  __cpuid_count(leaf, 0, words[0], words[1], words[2], words[3]);
#else
  __cpuidex(reinterpret_cast<int*>(words.data()), leaf, 0);
#endif
  return words;
}

/// XCR0, which has a bit for each kind of register that the operating system saves.
unsigned saved_registers() {
#ifdef __x86_64__
  unsigned low = 0, high = 0;
  __asm__ __volatile__("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
#else
  return static_cast<unsigned>(_xgetbv(0));
#endif
}

X86Level ask_processor() {
  constexpr unsigned fma_osxsave_avx = 1U << 12U | 1U << 27U | 1U << 28U, avx2 = 1U << 5U,
                     avx512_f_dq_bw_vl = 1U << 16U | 1U << 17U | 1U << 30U | 1U << 31U;
  const auto has = [](unsigned word, unsigned bits) { return (word & bits) == bits; };
  if (cpuid_leaf(0)[0] < 7 || !has(cpuid_leaf(1)[2], fma_osxsave_avx)) return X86Level::Sse2;
  const unsigned features = cpuid_leaf(7)[1], saved = saved_registers();
  if (!has(features, avx2) || !has(saved, 0x06)) return X86Level::Sse2;
  return has(features, avx512_f_dq_bw_vl) && has(saved, 0xE6) ? X86Level::Avx512 : X86Level::Avx2;
}

/// Asking is slow. The answer is kept without a lock, which a fork could copy.
X86Level x86_level() {
  static constinit std::atomic<X86Level> known = X86Level::Unknown;
  if (known == X86Level::Unknown) known = ask_processor();
  return known;
}

}  // namespace

bool host_has_avx2() { return x86_level() >= X86Level::Avx2; }
bool host_has_avx512() { return x86_level() == X86Level::Avx512; }

#else

bool host_has_avx2() { return false; }
bool host_has_avx512() { return false; }

#endif

}  // namespace volute
