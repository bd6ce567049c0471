#include "driver/choose.hpp"
#include "formula/text/parse.hpp"
#include "search/cost/least_tables.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace volute::test {
namespace {

TEST_CASE("a request whose tables cannot fit is refused before any search") {
  for (auto [text, options] : std::vector<std::pair<std::string, Options>>{
           {"DFT(134217689)", {}},
           {"DFT(134217689)", {.precision = Precision::F32}},
           {"DFT(134217689)", {.target = Backend::Cuda}},
           {"DFT(134217689)", {.search = Strategy::Dp}},
           {"IDFT(113246209)", {.norm = Norm::Ortho}},
           {"DFT(2 * 67108859)", {}},
           {"RDFT(134217689)", {}},
           {"DCT2([2, 67108859])", {}},
           {"DFT(67108859) (+) I(4)", {}},
           {"Take(100, 67108859) * DFT(67108859) * Diag(real w[67108859])", {}},
           {"Take(9, 67108859) * DFT(67108859) * Pad(67108859, 9)", {}},
           {"DFT(4194319)", {.isa = "portable"}},
           {"DFT(8388617)", {.many = true}}}) {
    INFO(text);
    options.checkpoint.action = [] { throw std::runtime_error("a search has begun"); };
    CHECK(contains(
        refusal([&, &text = text, &options = options] { generate(parse_formula(text), options); }),
        "the limit is 1 GiB"));
  }
}

TEST_CASE("a prime whose tables come near the limit is accepted") {
  const Options options{.precision = Precision::F32, .isa = "avx512"};
  CHECK(generate(parse_formula("DFT(15000017)"), options).table_bytes <= max_table_bytes);
}

TEST_CASE("the lower bound on tables is below those of the code, and near them") {
  for (const auto& [text, options] : std::vector<std::pair<std::string, Options>>{
           {"DFT(65537)", {.isa = "scalar", .objective = Objective::Bytes}},
           {"DFT(65539)",
            {.precision = Precision::F32, .isa = "scalar", .objective = Objective::Bytes}},
           {"DFT(65539)", {.target = Backend::Cuda}},
           {"IRDFT(65539)", {.isa = "scalar"}},
           {"Take(9, 65539) * DFT(65539) * Pad(65539, 9)", {.isa = "scalar"}}}) {
    INFO(text);
    const Formula formula = parse_formula(text);
    const Size least = least_table_bytes(problem_for(formula, options)),
               bytes = generate(formula, options).table_bytes;
    CHECK(least <= bytes);
    // At this size, twiddles are still a large part of the tables.
    CHECK(3 * least > bytes);
  }
  for (const char* text : {"DFT(2^27)", "IDFT(134217689) * DFT(134217689)",
                           "Take(4, 67108863) * (I(4) (+) DFT(67108859))"})
    CHECK(least_table_bytes(problem_for(parse_formula(text), {})) == 0);
}

}  // namespace
}  // namespace volute::test
