/* The headers in this folder stand in for Microsoft's C library, so that Clang can compile for that
 * ABI on any machine. They declare what generated code may use, and so lack all of POSIX. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
void* malloc(size_t);
void* calloc(size_t, size_t);
void free(void*);
void abort(void);
int atexit(void (*)(void));
#ifdef __cplusplus
}
#endif
