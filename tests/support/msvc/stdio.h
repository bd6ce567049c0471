#pragma once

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
#ifdef __cplusplus
}
#endif
