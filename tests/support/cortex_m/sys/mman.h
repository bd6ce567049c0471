/* A board has no pages, so the tests' driver gets plain memory. */
#include <stdlib.h>
#include <unistd.h>

#define mmap(address, bytes, ...) malloc(bytes)
#define mprotect(...) (void)0
#define sysconf(name) 64
