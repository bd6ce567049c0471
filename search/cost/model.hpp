// The cost model: how long code will take, from the code alone.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "codegen/simd/code.hpp"

namespace volute {

/// What one call does, as far as its time depends on it.
struct Workload {
  // Instructions.
  double additions = 0;
  double multiplications = 0;
  double shuffles = 0;
  double block_moves = 0;
  /// Those of the above on four blocks, which cores run on fewer ports or in two halves.
  double wide_arithmetic = 0;
  double wide_block_moves = 0;
  double loads = 0;
  double stores = 0;
  double spills = 0;
  double index_loads = 0;
  /// What the busiest execution ports take, on each maker's cores.
  double intel_port_cycles = 0;
  double amd_port_cycles = 0;
  /// How much longer than that the instructions wait for one another, and for cache lines.
  double dependency_cycles = 0;
  double transfer_cycles = 0;
  /// Calls of routines, and runs of their bodies.
  double calls = 0;
  double iterations = 0;
  /// Instructions on the longest chain of routines that have no loop to hide it.
  double exposed_latency = 0;
  /// Those that a core's cache of decoded instructions cannot hold.
  double uncached_instructions = 0;
  // Cache lines that come from beyond each level.
  double first_level_misses = 0;
  double second_level_misses = 0;
  double last_level_misses = 0;
  /// The first two without the tables, which stream, and those of the first that are only written.
  double first_level_data_misses = 0;
  double second_level_data_misses = 0;
  double write_misses = 0;
  /// Lines that one iteration pushes out itself, because too many fall into one set.
  double conflicts = 0;
  /// Those among them that have to come from beyond the first level.
  double distant_conflicts = 0;
  /// Those of which the next iteration needs the rest.
  double partial_conflicts = 0;
  /// Lines of one iteration in the upper half of their set, where they leave little room for
  /// others.
  double crowded_lines = 0;
  /// Lines of one iteration that overflow a set of the second level.
  double second_level_conflicts = 0;
  /// Loads of compact twiddles, of which every other one is not aligned.
  double duplicating_loads = 0;
  /// Misses of an iteration that follows more pages than the prefetcher does.
  double unforeseen_misses = 0;
  /// Runs of lines in different pages that come from beyond the second level, with no prefetch.
  double row_misses = 0;

  /// How often the threads wait for one another. All other counts are those of the busiest thread.
  double barriers = 0;
};

Workload workload_of(const Code& code);

/// A field of Workload.
struct Feature {
  std::string_view name;
  double Workload::*count;
  /// The cycles that each one takes; docs/search.md says where they come from. They are fixed, so
  /// that untimed search gives the same result on every machine.
  double built_in_weight;
  /// The first version of the profile's format that has it.
  int since = 1;
};

std::span<const Feature> all_features();

/// The cycles that one of each feature takes, in their order.
using Profile = std::vector<double>;

Profile built_in_profile();

double predicted_cycles(const Workload& workload, const Profile& profile);

}  // namespace volute
