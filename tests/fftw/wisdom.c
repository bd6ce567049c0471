/* What FFTW's manual says of flags and wisdom. It passes with FFTW too, and leaves the wisdom in
 * the file that is named first. It requires that a second file is declined. */
#include "checks.h"

static fftw_complex x[720], y[720];

static int has_plan(int n, unsigned flags) {
  const fftw_plan plan = fftw_plan_dft_1d(n, x, y, FFTW_FORWARD, flags);
  CHECK(!plan || transforms_impulse(plan, n));
  fftw_destroy_plan(plan);
  return plan != NULL;
}

static int has_wisdom(int n, unsigned flags) { return has_plan(n, flags | FFTW_WISDOM_ONLY); }

static int has_single_wisdom(unsigned more) {
  const fftwf_plan plan =
      fftwf_plan_dft_1d(48, (fftwf_complex*)x, (fftwf_complex*)y, FFTW_FORWARD, more);
  fftwf_destroy_plan(plan);
  return plan != NULL;
}

static int next_letter(void* text) {
  CHECK(**(char**)text != 0);
  return *(*(char**)text)++;
}

int main(int count, char** files) {
  CHECK(!has_wisdom(360, FFTW_ESTIMATE));
  CHECK(has_plan(360, FFTW_ESTIMATE) && has_wisdom(360, FFTW_ESTIMATE));
  CHECK(!has_wisdom(360, FFTW_MEASURE));
  CHECK(has_plan(360, FFTW_MEASURE) && has_wisdom(360, FFTW_MEASURE));
  CHECK(!has_wisdom(360, FFTW_PATIENT) && !has_wisdom(720, FFTW_MEASURE));
  CHECK(has_plan(22, FFTW_PATIENT) && has_wisdom(22, FFTW_MEASURE) &&
        has_wisdom(22, FFTW_ESTIMATE));
  CHECK(!has_single_wisdom(FFTW_WISDOM_ONLY) && has_single_wisdom(0));

  /* What a time limit has cut short is no wisdom for a planner without one. */
  fftw_set_timelimit(1e-6);
  CHECK(has_plan(700, FFTW_PATIENT));
  fftw_set_timelimit(100);
  CHECK(has_plan(40, FFTW_MEASURE));
  fftw_set_timelimit(FFTW_NO_TIMELIMIT);
  CHECK(!has_wisdom(700, FFTW_PATIENT) && has_wisdom(40, FFTW_MEASURE));

  char *const text = fftw_export_wisdom_to_string(), *rest = text;
  FILE* const both = tmpfile();
  fftw_export_wisdom_to_file(both);
  fftwf_export_wisdom_to_file(both);
  CHECK(fftw_export_wisdom_to_filename(files[1]) && !fftw_export_wisdom_to_filename("no/folder"));

  /* Forgetting also holds for a plan that is alive. */
  const fftw_plan alive = fftw_plan_dft_1d(360, x, y, FFTW_FORWARD, FFTW_MEASURE);
  fftw_forget_wisdom();
  CHECK(!has_wisdom(360, FFTW_MEASURE) && has_single_wisdom(FFTW_WISDOM_ONLY));
  CHECK(transforms_impulse(alive, 360));
  fftw_destroy_plan(alive);

  CHECK(!fftw_import_wisdom_from_string("") && !fftw_import_wisdom_from_string("no wisdom"));
  CHECK(!fftw_import_wisdom_from_filename("no such file") &&
        !fftwf_import_wisdom_from_string(text));
  CHECK(count < 3 || !fftw_import_wisdom_from_filename(files[2]));
  CHECK(!has_wisdom(360, FFTW_MEASURE));
  CHECK(fftw_import_wisdom_from_string(text) && has_wisdom(360, FFTW_MEASURE));
  CHECK(has_wisdom(22, FFTW_PATIENT) && !has_wisdom(360, FFTW_PATIENT));

  fftw_cleanup();
  CHECK(!has_wisdom(360, FFTW_MEASURE));
  CHECK(fftw_import_wisdom(next_letter, &rest) && has_wisdom(360, FFTW_MEASURE));
  fftw_forget_wisdom();
  CHECK(fftw_import_wisdom_from_filename(files[1]) && has_wisdom(360, FFTW_MEASURE));

  /* FFTW may read past the end of its wisdom, but ours takes just its own part of a stream. */
  if (!strstr(fftw_version, "volute")) return 0;
  fftw_forget_wisdom();
  fftwf_forget_wisdom();
  rewind(both);
  CHECK(fftw_import_wisdom_from_file(both) && fftwf_import_wisdom_from_file(both));
  CHECK(has_wisdom(360, FFTW_MEASURE) && has_single_wisdom(FFTW_WISDOM_ONLY));
  free(text);
  return 0;
}
