#include "runtime/jit/services.hpp"

#include <atomic>
#include <bit>
#include <cstdlib>

#include "runtime/jit/team.hpp"

namespace volute::jit {
namespace {

#define VOLUTE_HELPER inline
#include "codegen/c/factors.h.in"
#undef VOLUTE_HELPER

using Word = std::uint64_t;

double real_in(Word bits) { return std::bit_cast<double>(bits); }

void* take(Pool* const* pool, Size bytes) {
  for (std::atomic<void*>& slot : **pool) {
    if (void* const buffer = slot.exchange(nullptr, std::memory_order_acq_rel)) return buffer;
  }
  return std::malloc(bytes);
}

void keep(Pool* const* pool, void* buffer) {
  for (std::atomic<void*>& slot : **pool) {
    if ((buffer = slot.exchange(buffer, std::memory_order_acq_rel)) == nullptr) return;
  }
  std::free(buffer);
}

template <class Function>
void* address_of(Function function) {
  return reinterpret_cast<void*>(+function);
}

}  // namespace

std::array<void*, service_count> service_addresses() {
  using Plain = volute_complex;
  using Wide = volute_wide_complex;
  return std::to_array({
      address_of([](Size bytes) { return std::malloc(bytes); }),
      address_of([](void* memory) { std::free(memory); }),
      address_of(take),
      address_of(keep),
      address_of(run_shares),
      address_of(power_mod),
      address_of([](Size n) { return std::bit_cast<Word>(static_cast<double>(n)); }),
      address_of([](Word x) -> Word {
        return std::bit_cast<std::uint32_t>(static_cast<float>(real_in(x)));
      }),
      address_of([](Plain* z, Word x, Word y) { *z = volute_complex_of(real_in(x), real_in(y)); }),
      address_of([](Plain* z, Size e, Size n, const double* octant) {
        *z = volute_complex_root(e, n, octant);
      }),
      address_of([](Plain* z, Plain* a, Plain* b) { *z = volute_complex_times(*a, *b); }),
      address_of([](Wide* z, Word x, Word y, Word dx, Word dy) {
        *z = volute_wide_complex_of(real_in(x), real_in(y), real_in(dx), real_in(dy));
      }),
      address_of([](Wide* z, Size e, Size n, const double* octant) {
        *z = volute_wide_complex_root(e, n, octant);
      }),
      address_of([](Wide* z, Wide* a, Wide* b) { *z = volute_wide_complex_times(*a, *b); }),
      address_of([](volute_wide* x) { return std::bit_cast<Word>(volute_narrow(*x)); }),
  });
}

}  // namespace volute::jit
