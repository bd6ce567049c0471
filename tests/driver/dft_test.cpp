// The default code for DFTs, against FFTW.
#include <cmath>

#include "formula/spl/constructors.hpp"
#include "formula/text/parse.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

const std::vector<Size> large_sizes{360, 1000, 1009, 4096, 46349, 65536};

void check_dfts(const std::vector<Generated>& all) {
  check_compiled(all);
  check_vectorised(all);
}

TEST_CASE("a sample of DFTs is within the error bound, and in vector instructions") {
  Random random(11);
  std::vector<Generated> all;
  const auto add = [&](Size n, const Target& target) {
    all.push_back(generate_another(dft(n, random.one_in(2) ? 1 : -1), options_for(target)));
  };
  for (const Target& target : host_targets()) {
    add(11, target);
    for (int i = 0; i < 10; ++i) add(random.between(1, 128), target);
  }
  for (const Size n : large_sizes) add(n, random.target());
  check_dfts(all);
}

TEST_CASE("every DFT is within the error bound, and in vector instructions", "[.sweep]") {
  std::vector<Size> sizes = large_sizes;
  for (Size n = 1; n <= 128; ++n) sizes.push_back(n);
  for (const Target& target : host_targets()) {
    std::vector<Generated> all;
    for (const Size n : sizes) {
      for (const Size root : {-1, 1})
        all.push_back(generate_another(dft(n, root), options_for(target)));
    }
    check_dfts(all);
  }
}

TEST_CASE("awkward sizes take O(n log n) operations, and little scratch and code") {
  // Primes whose p - 1 has a large factor, a square of a prime, and a product of two.
  for (const Size n : {719, 2879, 10201, 2 * 257, 46349, 1009 * 1013}) {
    INFO(n);
    const Generated generated = generate(dft(n), {});
    CHECK(static_cast<double>(generated.operations.total()) <=
          45 * static_cast<double>(n) * std::log2(n));
    CHECK(generated.work_bytes <= 5 * n * 16 + (1 << 20));
    CHECK(generated.sources.source.size() <= 2000000);
  }
}

TEST_CASE("a typed factorisation gives the source of the transform that is broken down alike") {
  const auto code_of = [](const std::string& formula) {
    const std::string source =
        generate(parse_formula(formula), {.isa = "avx512", .name = "f"}).sources.source;
    return source.substr(source.find('\n'));
  };
  const bool same =
      code_of("DFT(1024)") ==
      code_of("(DFT(32) (x) I(32)) * T(1024, 32) * (I(32) (x) DFT(32)) * L(1024, 32)");
  CHECK(same);
}

}  // namespace
}  // namespace volute::test
