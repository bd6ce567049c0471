/* All of the C library that generated code needs. It frees in the reverse order of allocating. */
#include <stddef.h>

extern char __heap_base;
static char* volute_top = &__heap_base;

__attribute__((export_name("malloc"))) void* malloc(size_t bytes) {
  enum { PAGE = 65536, ALIGNMENT = 16 };
  const unsigned long long end = (size_t)volute_top + 2ULL * ALIGNMENT + bytes,
                           room = 1ULL * PAGE * __builtin_wasm_memory_size(0);
  if (end > room && __builtin_wasm_memory_grow(0, (end - room) / PAGE + 1) == (size_t)-1)
    return NULL;
  size_t* const block = (size_t*)(((size_t)volute_top / ALIGNMENT + 2) * ALIGNMENT);
  block[-1] = (size_t)volute_top;
  volute_top = (char*)block + bytes;
  block[-2] = (size_t)volute_top;
  return block;
}

void free(void* memory) {
  const size_t* const block = memory;
  if (block != NULL && block[-2] == (size_t)volute_top) volute_top = (char*)block[-1];
}
