/* Whether the error, as the sketch shows it, is within the tolerance. */
static int is_right(const Case* test, const void* out) {
  double sums[SUMS][2] = {{0}}, shares = 0;
  for (size_t i = 0; i < test->reals; ++i) {
    const ptrdiff_t at = test->place((ptrdiff_t)i);
    const double value = volute_sketch_get(out, test->out.type, (size_t)at);
    volute_sketch_add(sums[i % SUMS], volute_sketch_sign(i) * value);
  }
  for (size_t i = 0; i < SUMS; ++i) {
    const double error = (sums[i][0] - test->sums[i]) + sums[i][1];
    if (!(error <= test->limits[i] && -error <= test->limits[i])) return 0;
    if (error != 0) shares += (error / test->tolerance) * (error / test->tolerance);
  }
  return shares <= 1;
}

/* NULL if all is well. The arrays of a side follow one another. */
static const char* fault_of(const Case* test) {
  const size_t inputs = test->in.arrays * test->in.length,
               outputs = test->out.arrays * test->out.length;
  char* const in =
      (char*)calloc(inputs > outputs ? inputs : outputs, volute_sketch_bytes(test->in.type));
  char* const out =
      test->in_place ? in : (char*)calloc(outputs, volute_sketch_bytes(test->out.type));
  const char* fault = "there is no memory for its arrays";
  if (in && out) {
    for (size_t i = 0; i < inputs; ++i) {
      const double value =
          volute_sketch_value(volute_sketch_input(i), test->scale, test->step, test->positive);
      volute_sketch_put(in, test->in.type, i, value);
    }
    fault = test->call(in, out) != 0 ? "the call gave an error"
            : is_right(test, out)    ? NULL
                                     : "the result is wrong";
  }
  if (!test->in_place) free(out);
  free(in);
  return fault;
}

int main(void) {
  int count = 0, passed = 0;
  for (; cases[count].name; ++count) {
    const char* fault = fault_of(&cases[count]);
    if (fault) printf("FAILED: %s: %s\n", cases[count].name, fault);
    passed += !fault;
  }
  printf("%s%d of %d functions passed\n", untested, passed, count);
  return passed != count;
}
