#include "rewrite/sigma/index.hpp"

#include "rewrite/sigma/loops.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

TEST_CASE("division of an index agrees with division of its values") {
  Random random(5);
  for (int i = 0; i < 500; ++i) {
    std::vector<Loop> loops;
    Index index;
    for (Variable v = 0; v < 3; ++v) {
      loops.push_back({v, random.between(1, 6)});
      index += Index::variable(v, loops.back().extent) * random.between(-12, 24);
    }
    index += random.between(0, 9) - index.lowest();
    const Size divisor = random.between(1, 16);
    const Division division = divide(index, divisor);
    INFO(to_string(index) << " by " << divisor);
    bool agree = true;
    for_each_iteration(loops, 3, [&](std::span<const Size> values) {
      const Size value = index.evaluate(values), quotient = division.quotient.evaluate(values);
      agree = agree && quotient == value / divisor &&
              division.remainder.evaluate(values) == value % divisor &&
              quotient >= division.quotient.lowest() && quotient <= division.quotient.highest();
    });
    CHECK(agree);
  }
}

TEST_CASE("digits that refine a divisor stay digits") {
  const Index index = Index::variable(0, 4) * 8 + Index::variable(1, 8);
  CHECK(to_string(divide(index, 8).quotient) == "i0");
  CHECK(to_string(divide(Index(31) - index, 8).remainder) == "-i1 + 7");
  const std::optional<Refinement> wish = divide(index, 4).wish;
  REQUIRE(wish.has_value());
  CHECK(wish.value().variable == 1);
  CHECK(wish.value().at == 4);
}

}  // namespace
}  // namespace volute::test
