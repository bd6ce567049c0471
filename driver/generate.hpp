// A formula and options in, C or CUDA sources out.
#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "codegen/c/emit_c.hpp"
#include "codegen/mpi/function.hpp"
#include "driver/options.hpp"

namespace volute {

/// What the codelets of one request leave behind for the next, at most.
constexpr Size most_kept_dag_bytes = Size{8} << 20;

struct Generated {
  std::variant<Function, DistributedFunction> implementation;
  Specification specification;
  /// The instruction sets and their ruletrees, as --isa and --ruletree take them.
  std::string isas;
  std::string ruletrees;
  /// Of the variant that this processor runs, or else of the only one. With MPI, each kernel has a
  /// ruletree, and the function none.
  Target target;
  Ruletree ruletree;
  Sources sources;
  /// Those of that variant too, with the threads that it divides them among.
  OperationCount operations;
  Size threads;
  Size work_bytes;
  Size table_bytes;

  // For a GPU.
  Size launches = 0;
  /// The batch that a check uses unless the request has one.
  Size ragged_batch = 0;
  bool has_block = false;
  /// The text of NAME_harness.cu, if it was asked for.
  std::string harness{};

  /// Unless it is for MPI.
  [[nodiscard]] const Function& function() const { return std::get<Function>(implementation); }
  /// Null unless it is.
  [[nodiscard]] const DistributedFunction* distributed() const {
    return std::get_if<DistributedFunction>(&implementation);
  }
};

/// A function that has yet to be printed.
struct Implementation {
  Function function;
  /// One for each variant, and the number of the variant that this processor runs.
  std::vector<Ruletree> trees;
  std::size_t own;
  /// As --isa and --ruletree take them.
  std::string isas;
  std::string ruletrees;
};

/// The formula as an argument in a shell. A long one, such as one that lists a large matrix, stays
/// in the user's own file.
std::string formula_argument(const Formula& formula);

/// Throws BadInput for most of what generate() would, but at once.
void check_request(const Formula& formula, const Options& options);

/// All of generate() but the printing, for a processor or a GPU.
Implementation implement_function(const Formula& formula, const Options& options);

/// Throws BadInput for a request that is not valid, and Unavailable if a timed search cannot run
/// here.
Generated generate(const Formula& formula, const Options& options);

/// Throws what save() would for the files of this request, before any work is spent on them.
void check_destination(const Formula& formula, const Options& options,
                       const std::filesystem::path& folder);

/// Writes the header, the source and any harness into the folder, all or none, and gives their
/// paths. Throws BadInput rather than replace a file that Volute did not write.
std::vector<std::filesystem::path> save(const Generated& generated,
                                        const std::filesystem::path& folder);

}  // namespace volute
