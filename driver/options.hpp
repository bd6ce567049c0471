#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "rewrite/ranks/distribution.hpp"
#include "search/search.hpp"

namespace volute {

enum class Backend { Cpu, Cuda, Mpi };

constexpr std::string_view name_of(Backend backend) {
  return backend == Backend::Cpu ? "cpu" : backend == Backend::Cuda ? "cuda" : "mpi";
}

/// docs/commands.md explains these under their flags.
struct Options {
  Precision precision = Precision::F64;
  /// In fixed point. The default is the least at which nothing can overflow.
  std::optional<int> shift;
  Backend target = Backend::Cpu;
  /// One name, or `portable` or names between commas for a function with several variants.
  std::string isa = "native";
  /// The kind of GPU whose limits CUDA code keeps to.
  std::string gpu{Gpu().name};
  Size threads = 1;
  /// Of the function and its files. The default reads like `dft_1024_f64`.
  std::optional<std::string> name;

  Norm norm = Norm::None;
  DataLayout layout{};
  /// Whether there is also NAME_many, with its count, strides and distances as arguments.
  bool many = false;
  /// Whether the header holds everything, as static inline functions.
  bool is_inline = false;
  /// For CUDA: whether the header has a __device__ function, and whether there is a harness.
  bool device_function = false;
  bool harness = false;
  /// For MPI: how the ranks divide the arrays, and how many of them a check starts.
  Spreading spreading{};
  std::optional<Size> ranks;
  /// How the code is run, by a check or by the caller of compile().
  Route route = Route::Compiler;

  /// Without one, the wisdom's entry is used if there is one, and else the untimed default.
  std::optional<Strategy> search;
  Objective objective = Objective::Time;
  /// How many functions of its library have the same objective and precision.
  Size sharers = 1;
  double budget_seconds = 60;
  std::optional<Size> most_evaluations;
  std::uint64_t seed = 0;
  /// The text of a ruletree to replay, instead of searching.
  std::optional<std::string> ruletree;
  /// Settings for the root of the ruletree, wherever that comes from.
  Schedule schedule{};

  /// Files: of search results, of the cost model's weights, and of the user's identities.
  std::optional<std::filesystem::path> wisdom;
  std::optional<std::filesystem::path> profile;
  std::optional<std::filesystem::path> rules;

  /// Whether Ctrl-C during a search only ends the search.
  bool stoppable = true;
  std::function<void(const Progress&)> progress;
  /// Gets what a user should know although it is no error.
  std::function<void(const std::string&)> note;
  Checkpoint checkpoint;

  /// For a caller that remembers its searches: the first gets each result, and a ruletree from the
  /// second is used in place of a search, the wisdom or the default.
  std::function<void(const Problem&, const SearchResult&)> keep_winner;
  std::function<std::optional<Ruletree>(const Problem&)> earlier_winner;

  /// The most values on a side of a formula.
  [[nodiscard]] Size most_values() const {
    return target == Backend::Mpi ? max_distributed_values : max_values;
  }
};

}  // namespace volute
