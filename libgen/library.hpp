// A whole library: the functions of a manifest, before they are printed.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "codegen/ir/function.hpp"
#include "codegen/mpi/function.hpp"
#include "libgen/manifest.hpp"

namespace volute {

struct Library {
  std::string name;
  bool fftw_api = false;
  /// What a transform that is added to the manifest gets.
  Options defaults;
  std::vector<Function> functions;
  /// Those for MPI, which are not among the others.
  std::vector<DistributedFunction> distributed;
  /// For each look-up, the number of its function of each size.
  std::map<std::string, std::map<Size, std::size_t>> lookups;
};

/// How make_library() talks. Any thread may call these, but `done` only one at a time.
struct LibraryReporter {
  /// Gives an entry's options their `progress` and `note`.
  std::function<Options(const ManifestEntry&)> options_for = [](const ManifestEntry& entry) {
    return entry.options;
  };
  /// A function is done, and so many of all are.
  std::function<void(const std::string& name, std::size_t done, std::size_t all)> done =
      [](const auto&...) {};
};

/// Works on all cores, unless something is searched for. With FFTW's interface, a complex DFT also
/// gets a function for the other sign.
Library make_library(const Manifest& manifest, const LibraryReporter& reporter = {});

}  // namespace volute
