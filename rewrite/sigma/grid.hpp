// The loop form, mapped to a GPU: launches of blocks of threads.
//
// A launch takes a run of stages. The run falls into independent units: the transforms of the
// batch, and within each the values of the digits that all its stages only carry. A block takes a
// few consecutive units through the whole run, with the buffers between the stages in shared
// memory, so the run reads and writes global memory once.
//
// Within a block, the iterations of a loop nest for all its units are numbered as slots, and
// consecutive threads take consecutive slots, in as many rounds as that needs. The order of the
// digits of a slot therefore decides what a warp touches at once.
//
// The variables of a launch with k digits are the digits, from 0 to k - 1; the unit's number in its
// block, k; and above that those of the loop nests' own loops.
#pragma once

#include <variant>
#include <vector>

#include "machine/isa.hpp"
#include "rewrite/sigma/loops.hpp"

namespace volute {

/// Where a launch finds a buffer.
struct Region {
  BufferId buffer;
  Storage storage;
  /// In reals: where it starts, and how far apart the transforms lie in global memory, or the units
  /// in shared memory.
  Size offset = 0;
  Size pitch = 0;

  [[nodiscard]] bool is_shared() const { return storage == Storage::Shared; }
};

/// One load or store of a thread: a real, or an aligned pair of them.
struct Transfer {
  /// From the start of the transform in global memory, or of the unit in shared memory.
  Index index;
  /// 1 for the imaginary parts of a split side.
  Size array;
  /// The access of each real.
  std::vector<Size> accesses;
};

/// A loop nest, as the threads of a block divide it.
struct Task {
  /// Its loops include the digits of the launch. Its accesses are only left to say which are
  /// absent.
  LoopNest nest;
  std::vector<Transfer> loads;
  std::vector<Transfer> stores;
  /// The digits of a slot, the highest first: the unit, and the loop nest's own loops.
  std::vector<Loop> thread_loops;
  /// The thread with the first slot, at the start of a warp. It is 0 if there are several rounds.
  Size first_thread = 0;
  /// Whether a thread loads the values of all its rounds before it computes.
  bool loads_ahead = false;

  [[nodiscard]] Size slots() const;
  [[nodiscard]] Size rounds(Size threads) const { return ceil_div(slots(), threads); }
  /// How many of them are one turn of their loop.
  [[nodiscard]] Size unrolled_rounds(Size threads) const {
    return loads_ahead ? rounds(threads) : ceil_div(8, reals());
  }
  /// The reals on the larger side of its codelet.
  [[nodiscard]] Size reals() const {
    return std::max(count_of(nest.gather), count_of(nest.scatter));
  }
};

struct BlockStage {
  std::string label;
  Schedule schedule;
  Region source;
  Region target;
  std::vector<Task> tasks;
  /// Whether a barrier stands before it.
  bool waits = false;
  /// Whether its target takes the memory of its source. All threads then load their values, and
  /// pass a barrier before they store.
  bool overwrites = false;
};

struct Launch {
  /// The extents of the digits of a unit's number in its transform, the lowest first.
  std::vector<Size> digits;
  std::vector<BlockStage> stages;
  /// Those of one block. Shared memory is counted in reals.
  Size units = 1;
  Size threads = 1;
  Size shared_length = 0;
  /// Whether its blocks follow those of the launch before it in one grid. That holds for the loop
  /// nests of one stage, which are independent and use no shared memory.
  bool joins = false;

  [[nodiscard]] Variable unit_variable() const { return static_cast<Variable>(digits.size()); }
  /// The units of one transform.
  [[nodiscard]] Size parts() const;
};

struct GridStep;

/// Steps that the host launches `count` times.
struct Relaunch {
  Size count;
  std::vector<GridStep> body;
};

struct GridStep {
  std::variant<Launch, Relaunch> value;
};

struct Grid {
  std::vector<GridStep> steps;
  /// The reals of global scratch memory for each transform.
  Size work_length = 0;
  /// Whether the input and the output are the same memory.
  bool in_place = false;
};

/// A launch, and how often one call makes it.
struct CountedLaunch {
  const Launch* launch;
  Size count;
};

/// In the order of the text.
std::vector<CountedLaunch> launches_of(const Grid& grid);

std::string to_string(const Grid& grid);

/// In the order of the text.
void for_each_launch(std::vector<GridStep>& steps, const std::function<void(Launch&)>& visit);

}  // namespace volute
