/* Memory, and the names that tell what the library is. */

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "fftw3.h"

/* A program that was linked with FFTW has room for no longer texts than FFTW's own. */
const char fftw_version[] = "fftw-3.3.10-volute", fftw_cc[] = "volute", fftw_codelet_optim[] = "";

/* Programs pass this memory to free(), which FFTW gets away with. Alignment only helps the speed.
 */
void* fftw_malloc(size_t bytes) {
#if (__STDC_VERSION__ >= 201112L || __cplusplus >= 201703L) && !defined(_WIN32)
  return bytes < SIZE_MAX - 64 ? aligned_alloc(64, bytes / 64 * 64 + 64) : NULL;
#else
  return malloc(bytes);
#endif
}

void fftw_free(void* memory) { free(memory); }

fftw_real* fftw_alloc_real(size_t n) {
  return n > SIZE_MAX / sizeof(fftw_real) ? NULL : (fftw_real*)fftw_malloc(n * sizeof(fftw_real));
}

fftw_complex* fftw_alloc_complex(size_t n) {
  return n > SIZE_MAX / 2 ? NULL : (fftw_complex*)fftw_alloc_real(2 * n);
}

int fftw_alignment_of(fftw_real* memory) { return (int)((uintptr_t)memory % 16); }
