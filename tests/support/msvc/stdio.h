#pragma once

#include <stddef.h>

#define EOF (-1)

typedef struct Stream FILE;

#ifdef __cplusplus
extern "C" {
#endif
extern FILE *stdout, *stderr;
FILE* fopen(const char*, const char*);
int fclose(FILE*);
int fputs(const char*, FILE*);
int fprintf(FILE*, const char*, ...);
int sprintf(char*, const char*, ...);
int snprintf(char*, size_t, const char*, ...);
int fflush(FILE*);
#ifdef __cplusplus
}
#endif
