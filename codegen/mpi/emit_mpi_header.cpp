#include <fmt/format.h>
#include <fmt/ranges.h>

#include "codegen/c/header_opening.hpp"
#include "codegen/c/intrinsics.hpp"
#include "codegen/mpi/emit_mpi.hpp"
#include "formula/text/in_words.hpp"

namespace volute {
namespace {

constexpr std::string_view mpi_declarations_source = R"(
#include <mpi.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {{
#endif

typedef struct {name}_plan {name}_plan;

/* Collective. Gives all ranks 0, or 1 if one of them could not get memory, or 2 for a bad argument
 * such as MPI_COMM_NULL. A rank on which MPI itself fails gets 3. After a failure, *plan is NULL. */
int {name}_create(MPI_Comm comm, {name}_plan **plan);

/* Gives this rank's part of an array: its first index and its number of values along each of the
 * {dimensions} dimensions. A count may be 0. The sides are {sides}. */
void {name}_box(const {name}_plan *plan, int side, ptrdiff_t *start, ptrdiff_t *count);

/* Collective, with the same statuses. An array may be NULL where the rank's part of it is empty. */
int {name}({name}_plan *plan, const {real} *in, {real} *out{diagonals});

/* Collective, before MPI_Finalize. It does nothing with NULL. */
void {name}_destroy({name}_plan *plan);

#ifdef __cplusplus
}}
#endif
)";

std::string ranks_in_words(Decomposition decomposition) {
  return fmt::format(
      "{}; n/{} stands for a rank's block of a dimension of n. Each rank stores its part densely, "
      "in row-major order",
      decomposition == Decomposition::Slab
          ? "any number P, which hold slabs"
          : "any number, which hold pencils and form a grid of R rows and C columns",
      decomposition == Decomposition::Slab ? 'P' : 'R');
}

}  // namespace

std::string mpi_contract_facts(const DistributedFunction& function) {
  const Distribution& distribution = function.distribution;
  const std::string_view real = c_name_of(function.precision());
  const auto side = [&](Size number) {
    const DistributedArray& array = distribution.arrays[number];
    return fmt::format("{}, each {}", to_string(array, distribution.decomposition),
                       array.domain == Domain::Real
                           ? fmt::format("a {}", real)
                           : fmt::format("two {}s: the real part, then the imaginary part", real));
  };
  std::string facts = fact("Computes", meaning_in_words(function.specification.formula)) +
                      fact("Scaling", scaling_in_words(function.specification)) +
                      fact("Ranks", ranks_in_words(distribution.decomposition)) +
                      fact("Input", side(0)) + fact("Output", side(1));
  for (Size i = 0; i < count_of(distribution.diagonals); ++i)
    facts += fact("Diagonal", fmt::format("{} is {}", distribution.diagonals[i].name, side(2 + i)));
  return facts +
         fact("Arrays", fmt::format("the input and the output may be the same array, with "
                                    "room for both; nothing else may overlap the output. No "
                                    "pointer needs more than the alignment of a {}",
                                    real));
}

std::string mpi_machine_facts(const DistributedFunction& function) {
  const std::vector<Variant>& variants = function.kernels.front().variants;
  std::vector<std::string_view> isas;
  isas.reserve(variants.size());
  for (const Variant& variant : variants) isas.push_back(variant.code.target.isa->name);
  return fact("Exchanges", fmt::format("{} in a call", function.distribution.exchanges.size())) +
         fact("Processor",
              variants.size() == 1
                  ? std::string(Intrinsics(variants.front().code.target).platform().processor)
                  : fmt::format("any; of {}, the last that it can run is used",
                                fmt::join(isas, ", "))) +
         (function.threads == 1
              ? ""
              : fact("Threads",
                     fmt::format("up to {} on each rank, if it is compiled and linked with "
                                 "-fopenmp. Only the caller's thread calls MPI, as with "
                                 "MPI_THREAD_FUNNELED",
                                 function.threads)));
}

std::string mpi_declarations_of(const DistributedFunction& function) {
  using fmt::arg;
  const std::string_view real = c_name_of(function.precision());
  std::string diagonals, sides = "0 for in, 1 for out";
  Size side = 2;
  for (const NamedDiagonal& each : function.distribution.diagonals) {
    diagonals += fmt::format(", const {} *{}", real, each.name);
    sides += fmt::format(", {} for {}", side++, each.name);
  }
  return fmt::format(fmt::runtime(mpi_declarations_source), arg("name", function.name),
                     arg("dimensions", function.distribution.dimensions()), arg("real", real),
                     arg("sides", sides), arg("diagonals", diagonals));
}

}  // namespace volute
