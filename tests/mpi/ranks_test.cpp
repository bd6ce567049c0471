// What code for MPI sends, holds and refuses, as C programs around it observe.

#include <fmt/format.h>

#include <numeric>

#include "formula/text/read_file.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/mpi.hpp"

namespace volute::test {
namespace {

/// Generates f, and builds conduct.c around it.
void build_conduct(const CProject& folder, const std::string& request,
                   const std::string& flags = "") {
  CHECK(
      folder
          .output_of(fmt::format(
              "volute gen {} --target mpi --name f >/dev/null && mpicc -O1 {} -I. " VOLUTE_CHECKOUT
              "/tests/mpi/conduct.c -o conduct -lfftw3_mpi -lfftw3 -lm",
              request, flags))
          .empty());
}

/// The most reals of a message, after a walk through all exchanges that has found no fault.
std::string walked(const std::string& request, Size ranks, const std::string& change = "") {
  const CProject folder({});
  return folder
      .shell(fmt::format(
          "volute gen {0} --target mpi --isa scalar --name f >/dev/null && sed '{2}' f.c >g.c && "
          "mv g.c f.c && cc -O2 -I. -I{3}/mock {3}/walk.c -o walk -lm && ./walk {1}",
          request, ranks, change, VOLUTE_CHECKOUT "/tests/mpi"))
      .output;
}

TEST_CASE("on 4096 ranks, the exchanges of a real DFT of 2^36 points send each value once") {
  const std::string formula = "'RDFT([4096, 4096, 4096])'";
  CHECK(walked(formula, 4096) == fmt::format("{}\n", 2 * 2049));
  // The grid is 64 by 64, and a message goes in 8 chunks.
  CHECK(walked(formula + " --decomposition pencil", 4096) ==
        fmt::format("{}\n", 2 * 64 * 64 * 33 / 8));
}

TEST_CASE("a message may have more than 2^31 reals, and an array 2^40 values") {
  CHECK(walked("'DFT([2^14, 2^13, 2^13])'", 2) == fmt::format("{}\n", (Size{2} << 40) / 4 / 8));
}

TEST_CASE("the walk through the exchanges notices values that are lost or misplaced") {
  const std::string request = "'DFT([30, 20, 18])'";
  CHECK(walked(request, 7) == fmt::format("{}\n", 2 * 5 * 3 * 18));
  CHECK(contains(walked(request, 7, "s/int i = 0; i < store->pieces/int i = 1; i < store->pieces/"),
                 "not every value"));
  CHECK(
      contains(walked(request, 7,
                      "s/volute_mpi_offset(piece, &box);/volute_mpi_offset(piece, \\&box) + 16;/"),
               "not within"));
}

TEST_CASE("a rank sends the messages and the bytes that the manual's formulas give") {
  const std::string manual = read_file(VOLUTE_CHECKOUT "/docs/mpi.md");
  for (const char* row :
       {"| slabs | P − 1 | S · (P − 1) / P |", "| C − 1 | S · (C − 1) / C |",
        "| R − 1 | S · (R − 1) / R |", "| (R + C − gcd(R, C)) · (P − 1) / P | S · (P − 1) / P |",
        "S = N · b / P"})
    CHECK(contains(manual, row));

  const CProject folder({});
  constexpr Size whole = Size{24} * 24 * 24 * 16;
  // Over all ranks, so P times the manual's.
  const auto check_traffic = [&](Size ranks, const std::string& mode, Size messages, Size bytes) {
    CHECK(folder.output_of(on_ranks(ranks) + "./conduct " + mode) ==
          fmt::format("{} {}\n", messages, bytes));
  };
  build_conduct(folder, "'RDFT([24, 24, 46])'");
  for (const Size p : {1, 3, 4}) check_traffic(p, "each", 2 * p * (p - 1), 2 * whole * (p - 1) / p);
  build_conduct(folder, "'DFT([24, 24, 24])' --transposed", "-DVOLUTE_MPI_CHUNKS=3");
  check_traffic(4, "each", Size{3} * 4 * (4 - 1), whole * (4 - 1) / 4);

  for (const bool transposed : {true, false}) {
    build_conduct(folder, fmt::format("'DFT([24, 24, 24])' --decomposition pencil{}",
                                      transposed ? " --transposed" : ""));
    for (const auto& [r, c] : {std::pair<Size, Size>{2, 2}, {3, 2}, {4, 2}}) {
      const Size p = r * c, back = transposed ? 0 : p - 1;
      check_traffic(p, transposed ? "each" : "mean",
                    p * (c - 1) + p * (r - 1) + (r + c - std::gcd(r, c)) * back,
                    whole * (c - 1) / c + whole * (r - 1) / r + whole * back / p);
    }
  }
}

TEST_CASE("on two ranks, scratch is at most twice a rank's share, and a call allocates nothing") {
  const CProject folder({});
  for (const char* formula : {"'DFT([128, 128, 128])'", "'RDFT([128, 128, 128])'",
                              "'DFT([256, 256, 256])'", "'RDFT([256, 256, 256])'"}) {
    build_conduct(folder, formula);
    CHECK(folder.output_of(on_ranks(2) + "./conduct memory").empty());
  }
}

TEST_CASE("slabs are FFTW-MPI's, also where the ranks outnumber the planes") {
  const CProject folder({});
  build_conduct(folder, "'RDFT([5, 9, 6])' --transposed");
  CHECK(folder.output_of(on_ranks(7) + "./conduct boxes").empty());
}

TEST_CASE("if one rank has no memory or a null argument, all get the error and nothing leaks") {
  const CProject folder({});
  build_conduct(folder, "'DFT([6, 20, 18])' --decomposition pencil");
  CHECK(folder.output_of(on_ranks(4) + "./conduct errors").empty());
}

}  // namespace
}  // namespace volute::test
