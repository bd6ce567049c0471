#include "codegen/c/prelude.hpp"

#include <algorithm>
#include <regex>
#include <vector>

#include "codegen/c/listing.hpp"

namespace volute {
namespace {

// Clang for Microsoft's ABI has GNU's extensions, but does not define __GNUC__.

constexpr std::string_view heap_text = R"(#if __STDC_HOSTED__ || defined(__cplusplus)
#include <stdlib.h>
#else
void *malloc(size_t), *calloc(size_t, size_t), free(void *);
#endif
)";

constexpr std::string_view x86_64_text = R"(#ifndef VOLUTE_X86_64
#if ((defined(__GNUC__) && defined(__x86_64__)) || defined(_M_X64)) && !defined(_M_ARM64EC)
#define VOLUTE_X86_64 1
#else
#define VOLUTE_X86_64 0
#endif
#endif
)";

constexpr std::string_view aarch64_text = R"(#ifndef VOLUTE_AARCH64
#if (defined(__AARCH64EL__) && defined(__ARM_NEON)) || defined(_M_ARM64)
#define VOLUTE_AARCH64 1
#else
#define VOLUTE_AARCH64 0
#endif
#endif
)";

// MSVC does not say whether it optimises, but its run-time checks exclude that.
constexpr std::string_view optimised_text = R"(#ifndef VOLUTE_OPTIMISED
#if ((defined(__GNUC__) || defined(__clang__)) && !defined(__OPTIMIZE__)) || \
    defined(__MSVC_RUNTIME_CHECKS)
#define VOLUTE_OPTIMISED 0
#else
#define VOLUTE_OPTIMISED 1
#endif
#endif
)";

constexpr std::string_view helper_text = R"(#ifndef VOLUTE_HELPER
#if defined(__GNUC__) || defined(__clang__)
#define VOLUTE_HELPER __attribute__((unused)) static inline
#else
#define VOLUTE_HELPER static __inline
#endif
#endif
)";

constexpr std::string_view hidden_text = R"(#ifndef VOLUTE_HIDDEN
#if defined(__GNUC__) && defined(__ELF__)
#define VOLUTE_HIDDEN __attribute__((visibility("hidden")))
#else
#define VOLUTE_HIDDEN
#endif
#endif
)";

constexpr std::string_view aligned_text = R"(#ifndef VOLUTE_ALIGNED
#ifdef _MSC_VER
#define VOLUTE_ALIGNED __declspec(align(64))
#else
#define VOLUTE_ALIGNED __attribute__((aligned(64)))
#endif
#endif
)";

constexpr std::string_view flatten_text = R"(#ifndef VOLUTE_FLATTEN
#if defined(__GNUC__) || defined(__clang__)
#define VOLUTE_FLATTEN __attribute__((flatten))
#else
#define VOLUTE_FLATTEN
#endif
#endif
)";

constexpr std::string_view apart_text =
    R"(/* Inside a loop, a compiler would keep all constants of such a function on the stack. */
#ifndef VOLUTE_NOINLINE
#ifdef _MSC_VER
#define VOLUTE_NOINLINE __declspec(noinline)
#elif defined(__GNUC__)
#define VOLUTE_NOINLINE __attribute__((noinline))
#else
#define VOLUTE_NOINLINE
#endif
#endif
)";

constexpr std::string_view effects_text =
    R"(/* The compiler must take any memory to have changed here. Without that, GCC may rewrite the
 * addresses in a loop to count from NULL, take the function for one without effects, and drop it. */
#ifndef VOLUTE_HAS_EFFECTS
#if defined(__GNUC__) || defined(__clang__)
#define VOLUTE_HAS_EFFECTS() __asm__ __volatile__("" ::: "memory")
#else
#define VOLUTE_HAS_EFFECTS() (void)0
#endif
#endif
)";

// It comes before `target`. Whoever defines that macro may be emulating the vector registers.
constexpr std::string_view pin_text =
    R"(/* The instructions are in an order that needs few registers. Clang would reorder them, and spill
 * more values, to a stack that it has not aligned. */
#ifndef VOLUTE_PIN
#if defined(__clang__) && VOLUTE_X86_64 && !defined(VOLUTE_TARGET)
#define VOLUTE_PIN(value) \
  __extension__({ __auto_type pinned = value; __asm__ __volatile__("" : "+v"(pinned)); pinned; })
#define VOLUTE_ALIGN_FRAME() VOLUTE_ALIGNED char frame; __asm__ __volatile__("" : "=m"(frame))
#else
#define VOLUTE_PIN(value) value
#define VOLUTE_ALIGN_FRAME() (void)0
#endif
#endif
)";

constexpr std::string_view target_text = R"(#ifndef VOLUTE_TARGET
#if defined(__GNUC__) || defined(__clang__)
#define VOLUTE_TARGET(features) __attribute__((target(features)))
#else
#define VOLUTE_TARGET(features)
#endif
#endif
)";

constexpr std::string_view prefetch_text = R"(#ifndef VOLUTE_PREFETCH
#if defined(__GNUC__) || defined(__clang__)
#define VOLUTE_PREFETCH(address) __builtin_prefetch((const void *)(address), 0, 2)
#elif VOLUTE_X86_64
#define VOLUTE_PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T1)
#else
#define VOLUTE_PREFETCH(address) (void)(address)
#endif
#endif
)";

// MSVC's vector types are unions, so an initialiser cannot list their lanes.
constexpr std::string_view neon_text = R"(#if VOLUTE_AARCH64 && !defined(VOLUTE_NEON)
#define VOLUTE_NEON
#include <arm_neon.h>
VOLUTE_HELPER float32x4_t volute_lanes_f32(float a, float b, float c, float d) {
  const float lanes[4] = {a, b, c, d};
  return vld1q_f32(lanes);
}
VOLUTE_HELPER float64x2_t volute_lanes_f64(double a, double b) {
  const double lanes[2] = {a, b};
  return vld1q_f64(lanes);
}
/* Lanes i, j, k and l of the eight in a and b. */
VOLUTE_HELPER float32x4_t volute_permute(float32x4_t a, float32x4_t b, int i, int j, int k, int l) {
  const uint32_t step = 0x04040404, first = 0x03020100;
  const uint32_t bytes[4] = {first + step*i, first + step*j, first + step*k, first + step*l};
  uint8x16x2_t both;
  both.val[0] = vreinterpretq_u8_f32(a);
  both.val[1] = vreinterpretq_u8_f32(b);
  return vreinterpretq_f32_u8(vqtbl2q_u8(both, vreinterpretq_u8_u32(vld1q_u32(bytes))));
}
#endif
)";

constexpr std::string_view cpuid_text = R"(#if VOLUTE_X86_64 && !defined(VOLUTE_CPUID)
#ifdef _MSC_VER
#include <intrin.h>
#define VOLUTE_CPUID(r, leaf) __cpuidex((int *)r, leaf, 0)
#else
#include <cpuid.h>
#define VOLUTE_CPUID(r, leaf) __cpuid_count(leaf, 0, r[0], r[1], r[2], r[3])
#endif
#if defined(__GNUC__) || defined(__clang__)
#define VOLUTE_XGETBV(r) __asm__ __volatile__("xgetbv" : "=a"(r[0]), "=d"(r[3]) : "c"(0))
#define VOLUTE_PEEK(cell) __atomic_load_n(&cell, __ATOMIC_RELAXED)
#define VOLUTE_POKE(cell, value) __atomic_store_n(&cell, value, __ATOMIC_RELAXED)
#else
#define VOLUTE_XGETBV(r) r[0] = (unsigned)_xgetbv(0)
#define VOLUTE_PEEK(cell) (*(volatile int *)&cell)
#define VOLUTE_POKE(cell, value) *(volatile int *)&cell = value
#endif
/* Whether the processor has these bits of CPUID leaves 1 and 7, and the operating system saves
 * these registers. */
VOLUTE_HELPER int volute_supports(unsigned leaf1, unsigned leaf7, unsigned saved) {
  unsigned r[4];
  VOLUTE_CPUID(r, 0);
  if (r[0] < 7) return 0;
  VOLUTE_CPUID(r, 1);
  if ((r[2] & leaf1) != leaf1) return 0;
  VOLUTE_CPUID(r, 7);
  if ((r[1] & leaf7) != leaf7) return 0;
  VOLUTE_XGETBV(r);
  return (r[0] & saved) == saved;
}
#endif
)";

constexpr std::string_view atomics_text =
    R"(/* Atomic accesses, by the processor's own instructions. Where it has none, they are plain ones in
 * program order. */
#ifndef VOLUTE_HAS_SYSTEM
#if (defined(__GCC_ATOMIC_POINTER_LOCK_FREE) && __GCC_ATOMIC_POINTER_LOCK_FREE == 2) || \
    (defined(__CLANG_ATOMIC_POINTER_LOCK_FREE) && __CLANG_ATOMIC_POINTER_LOCK_FREE == 2)
#define VOLUTE_LOAD(cell) __atomic_load_n(cell, __ATOMIC_ACQUIRE)
#define VOLUTE_EXCHANGE(cell, value) __atomic_exchange_n(cell, value, __ATOMIC_ACQ_REL)
#elif defined(_MSC_VER)
#include <intrin.h>
#define VOLUTE_LOAD(cell) _InterlockedCompareExchangePointer(cell, NULL, NULL)
#define VOLUTE_EXCHANGE(cell, value) _InterlockedExchangePointer(cell, value)
#endif
#if defined(VOLUTE_EXCHANGE) && __STDC_HOSTED__ && \
    (defined(__unix__) || defined(__APPLE__) || defined(_WIN32))
#define VOLUTE_HAS_SYSTEM 1
#else
#define VOLUTE_HAS_SYSTEM 0
#endif
#endif
)";

// A spin lock would hang a real-time system in which the waiting thread has the higher priority.
constexpr std::string_view once_text = R"(#ifndef VOLUTE_ONCE
#define VOLUTE_ONCE
#if VOLUTE_HAS_SYSTEM && defined(_WIN32)
#ifdef __cplusplus
extern "C"
#endif
__declspec(dllimport) void __stdcall Sleep(unsigned long);
#define VOLUTE_PROCESS() 1
#define VOLUTE_SLEEP() Sleep(1)
#elif VOLUTE_HAS_SYSTEM
#include <poll.h>
#include <unistd.h>
#define VOLUTE_PROCESS() getpid()
#define VOLUTE_SLEEP() poll(NULL, 0, 1)
#endif
/* Calls `fill` until it has given 0 once. The lock holds the number of its process, so the child of
 * a fork does not wait for a thread that it lacks. Without an operating system nobody waits: threads
 * that come together all fill the tables, with the same values. */
VOLUTE_HELPER int volute_once(void *volatile *done, void *volatile *lock, int (*fill)(void)) {
  int status = 0;
#ifdef VOLUTE_LOAD
  if (VOLUTE_LOAD(done)) return 0;
#if VOLUTE_HAS_SYSTEM
  void *const process = (void *)(intptr_t)VOLUTE_PROCESS();
  while (VOLUTE_EXCHANGE(lock, process) == process) VOLUTE_SLEEP();
#endif
  if (!VOLUTE_LOAD(done) && (status = fill()) == 0) (void)VOLUTE_EXCHANGE(done, (void *)done);
  (void)VOLUTE_EXCHANGE(lock, NULL);
#else
  (void)lock;
  if (!*done) status = fill();
  VOLUTE_HAS_EFFECTS();
  if (status == 0) *done = (void *)done;
#endif
  return status;
}
#endif
)";

constexpr std::string_view spare_text = R"(#ifndef VOLUTE_SPARE
#define VOLUTE_SPARE
/* Puts a buffer or NULL aside for a later call, and gives what was there. Without an operating
 * system nothing is kept. */
VOLUTE_HELPER void *volute_put_aside(void *volatile *slot, void *buffer) {
#if VOLUTE_HAS_SYSTEM
  return VOLUTE_EXCHANGE(slot, buffer);
#else
  (void)slot;
  return buffer;
#endif
}
#endif
)";

// A constructor sees the process before any fork, whichever code has started threads by then.
constexpr std::string_view threads_text =
    R"(/* In the child of a fork, GCC's OpenMP would wait for threads that only the parent has. */
#ifndef VOLUTE_HAS_THREADS
#if defined(_OPENMP) && defined(__GNUC__) && !defined(__clang__) && \
    (defined(__unix__) || defined(__APPLE__))
#include <unistd.h>
static long volute_origin;
__attribute__((constructor)) static void volute_note_origin(void) { volute_origin = getpid(); }
#define VOLUTE_HAS_THREADS() (volute_origin == 0 || volute_origin == getpid())
#else
#define VOLUTE_HAS_THREADS() 1
#endif
#endif
)";

// No step needs a product to be rounded, so it is right whether or not a compiler fuses them.
constexpr std::string_view wide_text = R"(#ifndef VOLUTE_WIDE
#define VOLUTE_WIDE
/* A number of about 75 bits, as a sum. The head has 26, so the product of two heads is exact. */
typedef struct { double head, tail; } volute_wide;

/* a + b, where b is much the smaller. */
VOLUTE_HELPER volute_wide volute_widen(double a, double b) {
  union { double real; uint64_t bits; } head;
  head.real = a + b;
  head.bits &= ~(uint64_t)0 << 27;
  const volatile double rest = a - head.real; /* even under -ffast-math */
  const volute_wide sum = {head.real, rest + b};
  return sum;
}
VOLUTE_HELPER double volute_narrow(volute_wide a) { return a.head + a.tail; }
VOLUTE_HELPER volute_wide volute_negate(volute_wide a) {
  const volute_wide minus = {-a.head, -a.tail};
  return minus;
}
VOLUTE_HELPER volute_wide volute_add(volute_wide a, volute_wide b) {
  const volatile double sum = a.head + b.head, of_b = sum - a.head, of_a = sum - of_b;
  const volatile double lost_a = a.head - of_a, lost_b = b.head - of_b;
  return volute_widen(sum, lost_a + lost_b + a.tail + b.tail);
}
VOLUTE_HELPER volute_wide volute_multiply(volute_wide a, volute_wide b) {
  return volute_widen(a.head * b.head, a.head * b.tail + a.tail * volute_narrow(b));
}
VOLUTE_HELPER volute_wide volute_divide(volute_wide a, double b) {
  const double guess = volute_narrow(a) / b;
  const volute_wide back = volute_multiply(volute_widen(guess, 0), volute_widen(-b, 0));
  return volute_widen(guess, volute_narrow(volute_add(a, back)) / b);
}
/* Taylor's series of cos(x) if `odd` is 0, and of sin(x)/x if it is 1, for x up to pi/4. Only its
 * first terms need the width. */
VOLUTE_HELPER volute_wide volute_series(volute_wide x, int odd) {
  const volute_wide square = volute_multiply(x, x);
  double rest = 1, factorial = 1;
  int k = 20 + odd;
  for (; k > 6; k -= 2) rest = 1 - rest * (volute_narrow(square) / (k * (k - 1)));
  volute_wide sum = volute_widen(rest, 0);
  for (; k > 1; k -= 2) {
    const volute_wide term = {factorial *= k * (k - 1), 0};
    sum = volute_add(term, volute_negate(volute_multiply(sum, square)));
  }
  return volute_divide(sum, factorial);
}
#endif
)";

// The handle of a context comes back after a reset, and its number never does. The runtime finds
// the driver's function, so that a program need not link with the driver.
constexpr std::string_view context_text = R"(#ifndef VOLUTE_CONTEXT
#define VOLUTE_CONTEXT
#include <cuda_runtime.h>

#include <atomic>

/* A number that no other CUDA context of the program gets. It is 0 if the thread has no live
 * context, or if the driver is older than CUDA 12. */
VOLUTE_HELPER unsigned long long volute_context(void) {
  static std::atomic<void *> known;
  void *get_id = known;
  if (!get_id) {
#if CUDART_VERSION >= 12050
    if (cudaGetDriverEntryPointByVersion("cuCtxGetId", &get_id, 12000, cudaEnableDefault)) return 0;
#else
    if (cudaGetDriverEntryPoint("cuCtxGetId", &get_id, cudaEnableDefault)) return 0;
#endif
    known = get_id;
  }
  unsigned long long id = 0;
  return get_id && ((int (*)(void *, unsigned long long *))get_id)(NULL, &id) == 0 ? id + 1 : 0;
}

VOLUTE_HELPER bool volute_is_current(const std::atomic<unsigned long long> *contexts, int count) {
  const unsigned long long current = volute_context();
  for (int i = 0; current != 0 && i < count; ++i) {
    if (contexts[i] == current) return true;
  }
  return false;
}
#endif
)";

struct Section {
  /// Code that has any of these needs the text.
  std::vector<std::string_view> words;
  std::string text;
};

/// Each uses only those before it.
const std::vector<Section>& sections() {
  const auto section = [](std::vector<std::string_view> words, std::string_view text) {
    return Section{std::move(words), std::string(text)};
  };
  static const std::vector all{
      section({"malloc(", "calloc(", "free("}, heap_text),
      section({"VOLUTE_X86_64"}, x86_64_text),
      section({"VOLUTE_AARCH64"}, aarch64_text),
      section({"VOLUTE_OPTIMISED"}, optimised_text),
      section({"VOLUTE_HELPER"}, helper_text),
      section({"VOLUTE_HIDDEN"}, hidden_text),
      section({"VOLUTE_ALIGNED"}, aligned_text),
      section({"VOLUTE_FLATTEN"}, flatten_text),
      section({"VOLUTE_NOINLINE"}, apart_text),
      section({"VOLUTE_HAS_EFFECTS"}, effects_text),
      section({"VOLUTE_PIN", "VOLUTE_ALIGN_FRAME", "VOLUTE_TARGET("}, pin_text),
      section({"VOLUTE_TARGET("}, target_text),
      section({"VOLUTE_PREFETCH"}, prefetch_text),
      section({"volute_lanes_f", "volute_permute("}, neon_text),
      section({"volute_supports("}, cpuid_text),
      section({"VOLUTE_HAS_SYSTEM"}, atomics_text),
      section({"volute_once("}, once_text),
      section({"volute_put_aside("}, spare_text),
      section({"VOLUTE_HAS_THREADS"}, threads_text),
      section({"volute_wide"}, wide_text),
      section({"volute_context("}, context_text),
      section({"volute_run_f64("}, listing_interpreter(Precision::F64)),
      section({"volute_run_f32("}, listing_interpreter(Precision::F32)),
  };
  return all;
}

}  // namespace

std::string with_prelude(std::string code) {
  std::string prelude;
  for (auto section = sections().rbegin(); section != sections().rend(); ++section) {
    const auto is_used = [&](std::string_view word) {
      return code.find(word) != std::string::npos || prelude.find(word) != std::string::npos;
    };
    if (std::any_of(section->words.begin(), section->words.end(), is_used))
      prelude.insert(0, section->text + '\n');
  }
  return "#include <stddef.h>\n#include <stdint.h>\n\n" + prelude + std::move(code);
}

bool is_in_prelude(std::string_view name) {
  if (name != "Sleep" && !name.starts_with("volute_") && !name.starts_with("VOLUTE_")) return false;
  const std::regex word("\\b" + std::string(name) + "\\b");
  return std::any_of(sections().begin(), sections().end(),
                     [&](const Section& each) { return std::regex_search(each.text, word); });
}

}  // namespace volute
