// Transforms whose data outgrows the caches.
#include <set>

#include "formula/spl/constructors.hpp"
#include "formula/text/parse.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

constexpr Size mebibyte = Size{1} << 20;

Size bytes_of_both_sides(const Generated& generated) {
  const Arrays arrays = generated.specification.arrays();
  return (arrays.in.length + arrays.out.length) * bytes_of(generated.target.precision);
}

TEST_CASE("transforms beyond the cache are within the bound") {
  Random random(21);
  std::vector<Generated> all;
  for (const char* text :
       {"DFT(2^18)", "IDFT(3^4 * 5^5)", "DFT([300, 700])", "RDFT(2^19)", "DCT2(2^19)", "WHT(2^19)"})
    all.push_back(generate_another(parse_formula(text), options_for(random.target())));
  all.push_back(generate_another(dft(1 << 18), {.layout = {.split = true, .in_place = true}}));
  check_compiled(all);
  check_vectorised(all);
}

TEST_CASE("tiles, factored twiddles and prefetches each change the code, and keep it right") {
  const Formula formula = dft(1 << 18);
  Options options{.name = "f"};
  const Ruletree tree = generate(formula, options).ruletree;
  std::set<std::string> sources;
  std::vector<Generated> all;
  for (const Schedule& schedule : {Schedule{},
                                   {Parameter::Tiled},
                                   {Parameter::Factored},
                                   {Parameter::Prefetch},
                                   {Parameter::Tiled, Parameter::Factored, Parameter::Prefetch}}) {
    options.ruletree =
        to_string(make_ruletree(formula, *tree->rule, tree->parameters, tree->children, schedule));
    sources.insert(generate(formula, options).sources.source);
    all.push_back(generate_another(formula, options));
  }
  CHECK(sources.size() == all.size());
  check_compiled(all);
}

TEST_CASE("source, tables and scratch stay small at very large sizes") {
  for (const char* text :
       {"DFT(2^24)", "RDFT(2^22)", "IRDFT(2^22)", "DCT4(2^22)", "DFT([161, 161, 161])"}) {
    const Generated generated = generate(parse_formula(text), {});
    INFO(describe(generated));
    CHECK(generated.sources.source.size() <= 2000000);
    CHECK(generated.work_bytes <= bytes_of_both_sides(generated) + mebibyte);
  }
  CHECK(generate(dft(1 << 24), {}).table_bytes <= 4 * mebibyte);
  CHECK(generate(dft(1000003), {}).work_bytes <= Size{5} * 1000003 * 16 + mebibyte);
}

TEST_CASE("twiddles are factored beside the spectrum of a long convolution, which stays whole") {
  // The spectrum of 2^22 points, the two chirps and the code for that spectrum take 64 MiB each.
  const Generated generated = generate(dft(2097143), {.isa = "avx2"});
  INFO(describe(generated));
  CHECK(generated.table_bytes <= 200 * mebibyte);
}

TEST_CASE("very large transforms are within the bound", "[.sweep]") {
  for (const char* text : {"DFT(2^24)", "DFT(1000003)", "RDFT(2^22)", "DFT([161, 161, 161])"}) {
    for (const Size threads : {1, 2})
      check_compiled({generate_another(parse_formula(text), {.threads = threads})});
  }
}

}  // namespace
}  // namespace volute::test
