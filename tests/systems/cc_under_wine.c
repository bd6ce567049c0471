/* A C compiler for programs under Wine: it has Linux's shell run MinGW's cross compiler. Wine gives
 * no handle to wait for that, so the status comes back in a file beside the product. */
#include <process.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

/* $0 is the product. */
static const char script[] =
    "x86_64-w64-mingw32-gcc -static-libgcc $@; echo $? >$0.new; mv $0.new $0.status";

static const char* for_linux(const char* word) {
  if (word[0] == '\0' || word[1] != ':') return word;
  wchar_t path[1024];
  MultiByteToWideChar(CP_ACP, 0, word, -1, path, 1024);
  const FARPROC convert = GetProcAddress(GetModuleHandleA("kernel32"), "wine_get_unix_file_name");
  return ((char* (*)(wchar_t*))convert)(path);
}

int main(int argc, char** argv) {
  char status_file[1024], quoted_script[256];
  const char* words[64] = {"sh", "-c", quoted_script, NULL};
  snprintf(quoted_script, sizeof quoted_script, "\"%s\"", script);
  for (int i = 1; i < argc && i < 59; ++i) {
    words[3 + i] = for_linux(argv[i]);
    if (strcmp(argv[i - 1], "-o") != 0) continue;
    words[3] = words[3 + i];
    snprintf(status_file, sizeof status_file, "%s.status", argv[i]);
  }
  _spawnv(_P_NOWAIT, "Z:/bin/sh", words);
  for (;; Sleep(10)) {
    FILE* const file = fopen(status_file, "r");
    if (file != NULL) return fgetc(file) != '0';
  }
}
