#include "tests/support/fixed_point.hpp"

#include "formula/reference/evaluate.hpp"
#include "formula/spl/transforms.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace volute::test {

FixedPointCase FixedPointCase::draw(Random& random) {
  constexpr int most_draws = 10;
  for (int draw = 0; draw < most_draws; ++draw) {
    const bool named = !random.one_in(3);
    FixedPointCase drawn{
        named ? random.named(random.one_in(4) ? 400 : 50) : random.formula(),
        {.precision = random.one_in(3) ? Precision::Q31 : Precision::Q15, .isa = "scalar"}};
    auto& [formula, options] = drawn;
    if (random.one_in(2)) options.layout = random.layout(formula);
    if (named && !is_lapped(as_transform(formula).value().family))
      options.norm = random.among<Norm>({Norm::None, Norm::None, Norm::Ortho, Norm::Forward});
    if (random.one_in(3))
      options.ruletree = to_string(random.ruletree(normalised(formula, options.norm)));
    if (contains(refusal([&] { check_request(drawn.formula, drawn.options); }), "out of range"))
      continue;
    options.isa = random.one_in(2) ? "scalar" : random.among<std::string>({"avx2", "helium"});
    const Generated generated = generate(formula, options);
    options.ruletree = generated.ruletrees;
    // Very long code would only make the test slow.
    if (generated.sources.source.size() < 150000) return drawn;
  }
  throw std::logic_error("no draw gives a small function in fixed point");
}

Generated FixedPointCase::generate_for(const std::string& isa) const {
  Options chosen = options;
  chosen.isa = isa;
  return generate_another(formula, chosen);
}

std::vector<Real> output_for(const Generated& generated, const Call& call,
                             const std::vector<Real>& input) {
  CallBuffers buffers(generated.specification.arrays(), generated.target.precision);
  buffers.assign_input(input);
  REQUIRE(call(buffers.pointers()) == 0);
  return buffers.output();
}

std::vector<Real> full_scale_noise(const Generated& generated) {
  const ArrayMap in = generated.specification.arrays().in;
  std::vector<Real> noise = random_reals(in.arrays() * in.length, 5);
  for (Real& x : noise) x = floor(ldexp(x, fraction_bits_of(generated.target.precision)));
  return noise;
}

}  // namespace volute::test
