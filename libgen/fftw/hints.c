/* What a fixed library says about a plan that it lacks. */

/* Whether the text comes for the first time, as far as the hashes of so many can tell. */
#define VOLUTE_MOST_HINTS 256
static int fftw_is_news(const char* text) {
  static void* volatile hashes[VOLUTE_MOST_HINTS];
  uintptr_t hash = 0;
  for (; *text; ++text) hash = hash * 16777619U + (unsigned char)*text;
  void* const own = (void*)(2 * hash + 1);
  for (int i = 0; i < VOLUTE_MOST_HINTS; ++i) {
    void* const other = volute_put_aside(&hashes[i], own);
    if (!other || other == own) return !other || !VOLUTE_HAS_SYSTEM;
    volute_put_aside(&hashes[i], other);
  }
  return 1;
}

static void fftw_print_hint(const volute_problem* problem) {
  static const char* const names[] = {"R2HC", "HC2R", "DHT",  "DCT1", "DCT3",
                                      "DCT2", "DCT4", "DST1", "DST3", "DST2",
                                      "DST4", "DFT",  "IDFT", "RDFT", "IRDFT"};
  char name[32 * VOLUTE_MOST_DIMS] = "", formula[32 * VOLUTE_MOST_DIMS] = "";
  const int last = problem->count - 1, kind = problem->dims[last].kind;
  int mixed = 0;
  for (int i = 0; i < last; ++i) mixed |= kind < VOLUTE_FORWARD && problem->dims[i].kind != kind;
  for (int i = 0; i <= last; ++i) {
    const char* const own = names[mixed ? problem->dims[i].kind : kind];
    const long n = (long)problem->dims[i].n;
    if (mixed || i == 0) sprintf(name + strlen(name), "_%s", own);
    sprintf(name + strlen(name), "_%ld", n);
    if (mixed || last == 0) {
      sprintf(formula + strlen(formula), "%s%s(%ld)", i > 0 ? " (x) " : "", own, n);
    } else {
      sprintf(formula + strlen(formula), "%s%s%ld%s", i > 0 ? "" : own, i > 0 ? ", " : "([", n,
              i < last ? "" : "])");
    }
  }
  if (fftw_is_news(formula))
    fprintf(stderr,
            "# The library %s lacks a plan. These lines of its manifest would add it:\n"
            "[[transform]]\nname = \"plan%s\"\nformula = \"%s\"\n%s\n",
            fftw_library, name, formula, fftw_options);
}
