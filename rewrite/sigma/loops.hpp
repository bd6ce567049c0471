// Σ-SPL: the loop form, at the centre of the compiler.
//
// A formula says what is computed, and a program of this form says in which order and where. It is
// a sequence of stages. A stage is one pass from a source buffer to a target buffer, and is a list
// of loop nests, each with its own body:
//
//     for all i:   target[scatter(i, ·)] = body(i) · source[gather(i, ·)]
//
// A body is small enough to become straight-line code. Each of its inputs and outputs has its own
// index, so an access may run backwards, stand still, be zero or be dropped. That is why
// permutations cost no pass: they change the indices of a neighbour. Constant diagonals become
// scale factors in the body, and run-time diagonals take operands from further buffers. A Map is an
// operation of the body too. In fixed point, one operation on integers replaces all of a body.
//
// An outer loop takes several stages through one tile of the data at a time. The digits of the
// tile's number are variables like any other, which the indices inside may use. A block for the
// cache, a thread's share and a block of a GPU are all such tiles, and differ in the kind of the
// loop and in the storage of the buffers between their stages.
//
// All data is real here: part p of the complex value e has the index 2e + p. Where that index lies
// in memory is the layout of its buffer.
//
// One form serves from lowering to code generation, for every target. Each pass fills in more of it
// (lanes, layouts, outer loops, storage) and leaves a program that interpret() can run, so any pass
// can be held against the formula that it started from.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "formula/number/types.hpp"
#include "formula/spl/specification/arrays.hpp"
#include "rewrite/sigma/fixed_codelet.hpp"
#include "rewrite/sigma/index.hpp"
#include "rewrite/sigma/scale.hpp"

namespace volute {

/// Who runs the trips of a loop. A loop of any kind may also run in vector lanes; see Loop::step.
enum class LoopKind { Serial, Unrolled, Threads, GpuBlocks, GpuThreads };

/// How the threads of a processor divide the trips of a loop.
struct ThreadPartition {
  /// Share s has the trips from bounds[s] up to bounds[s + 1].
  std::vector<Size> bounds;
  /// Where neighbouring shares would meet inside a cache line, the last so many trips of each wait
  /// for a second round. The two never write that line at once.
  Size held_back = 0;

  [[nodiscard]] Size shares() const { return count_of(bounds) - 1; }
  [[nodiscard]] int rounds() const { return held_back > 0 ? 2 : 1; }
  /// The part of all trips that the largest share has.
  [[nodiscard]] double load() const;
};

/// The variable takes the values 0, step, 2·step, … and each iteration covers `step` values in its
/// vector lanes. If the step does not divide the extent, the last iteration moves back to end at
/// the extent, and computes some values a second time.
struct Loop {
  Variable variable = 0;
  Size extent = 1;
  Size step = 1;
  LoopKind kind = LoopKind::Serial;
  ThreadPartition partition{};

  [[nodiscard]] Size trips() const { return ceil_div(extent, step); }
  [[nodiscard]] bool overlaps() const { return extent % step != 0; }
  [[nodiscard]] Size value_at(Size trip) const { return std::min(trip * step, extent - step); }
};

Size trips_of(std::span<const Loop> loops);

/// The one that threads divide, if there is one. Without it, the first thread runs them all.
const Loop* threaded_loop(std::span<const Loop> loops);

using BufferId = int;

/// A constant formula, applied to all values of a body.
struct Codelet {
  Formula formula;
  Domain domain;
  /// What it is the expansion of, for people. It may be empty, or cut short.
  std::string name{};
};

/// A factor for each real of a body, or in the complex domain for each pair of them.
struct Scaling {
  std::vector<Scale> factors;
  Domain domain;
  /// Scalings of one loop nest that have the same number keep their factors in the same table.
  int table = 0;
  /// On a processor, that number is below this.
  static constexpr int most_tables = 3;
};

/// A value from another source than the stage's own. A complex one has its imaginary part next.
struct Operand {
  BufferId buffer;
  Domain domain;
  Index index;
  bool conjugated = false;
};

/// Multiplies each real of a body, or in the complex domain each pair of them, by its operand if it
/// has one. That is not linear in the stage's sources, so no simplifier looks through it.
struct PointwiseProduct {
  std::vector<std::optional<Operand>> operands;
  Domain domain;
};

/// Applies the expression of a Map to each value of a body, whose arguments follow one another. A
/// value that is not present comes out as zero.
struct PointwiseMap {
  Formula map;
  std::vector<bool> present;

  [[nodiscard]] const Pointwise& expression() const { return map.as<spl::Map>()->expression; }
  /// The reals that one value takes and gives.
  [[nodiscard]] Size reals_in() const {
    return map.cols() / map.rows() * parts_of(map.shape().input);
  }
  [[nodiscard]] Size reals_out() const { return parts_of(map.shape().output); }
};

using Operation = std::variant<Codelet, Scaling, PointwiseProduct, PointwiseMap, FixedCodelet>;

/// Nothing stands for an input that is zero, or for an output that is dropped.
using Access = std::optional<Index>;

/// How far one lane is ahead of the loop variables.
using Lane = std::vector<std::pair<Variable, Size>>;

/// One load or store of a GPU's thread: a real, or an aligned pair of them.
struct Transfer {
  Index index;
  /// Which of its side's arrays it is in.
  Size array;
  /// The number of each real in the gather or the scatter.
  std::vector<Size> accesses;
};

/// How the threads of a GPU's block run a loop nest. Its iterations are numbered as slots, and
/// consecutive threads take consecutive slots, in as many rounds as that needs. So the order of the
/// loops decides what a warp touches at once.
struct ThreadWork {
  std::vector<Transfer> loads;
  std::vector<Transfer> stores;
  /// The thread with the first slot, at the start of a warp. It is 0 if there are several rounds.
  Size first_thread = 0;
  /// Whether a thread loads the values of all its rounds before it computes.
  bool loads_ahead = false;
};

struct LoopNest {
  /// Outermost first. No iteration depends on another.
  std::vector<Loop> loops;
  std::vector<Access> gather;
  /// In the order of application; a copy has none.
  std::vector<Operation> body;
  std::vector<Access> scatter;

  /// The digits of the outer loops around it, the highest first. Theirs are the lowest variables.
  std::vector<Loop> outer{};
  /// The iterations that run at once, in the order of their place in a vector register.
  std::vector<Lane> lanes{Lane{}};
  /// Whether each takes two places, for the real and the imaginary part of a value. Otherwise the
  /// parts are in different registers.
  bool paired = false;
  /// ArrayMap::run of the two sides, across which neighbouring indices are not neighbours in
  /// memory.
  Size gather_run = 0;
  Size scatter_run = 0;
  ThreadWork work{};

  [[nodiscard]] Size width() const { return count_of(lanes) * (paired ? 2 : 1); }
  [[nodiscard]] Size trips() const { return trips_of(loops); }
  [[nodiscard]] bool has_map() const;
  /// The reals on the larger side of its body.
  [[nodiscard]] Size reals() const { return std::max(count_of(gather), count_of(scatter)); }
  /// A number above that of every variable.
  [[nodiscard]] Variable free_variable() const;
};

struct Stage {
  BufferId source;
  BufferId target;
  std::vector<LoopNest> nests;
  Schedule schedule;
  /// The factor of the formula that the stage computes, for people.
  std::string label;
  /// In a block of a GPU: whether a barrier stands before it, and whether its target takes the
  /// memory of its source. All threads then load their values, and pass a barrier before they
  /// store.
  bool waits = false;
  bool overwrites = false;

  /// Its source, and the buffers of its operands.
  [[nodiscard]] std::vector<BufferId> sources() const;
};

/// A block of a GPU takes a few tiles of the batch, its units.
struct BlockShape {
  /// Whether they are the same tile of consecutive transforms, as suits an interleaved batch.
  /// Otherwise they are consecutive tiles.
  bool across = false;
  Size units = 1;
  Size threads = 1;
  /// In reals.
  Size shared_length = 0;
  /// Whether its blocks follow those of the loop before it in one launch. No loop of a launch needs
  /// the results of another.
  bool joins = false;
  /// How many blocks are to share the registers of a multiprocessor.
  Size resident = 1;
};

struct Step;

/// Steps that run several times. A loop over GPU blocks has the tiles of one transform as its
/// extent, and runs for each transform of the batch. Inside it, its variable numbers the units of a
/// block, and is that of a loop in each loop nest.
struct OuterLoop {
  Loop loop;
  /// Those of the tile's number, the lowest first. If there are any, no trip depends on another.
  std::vector<Loop> digits{};
  std::vector<Step> body;
  /// A trip's last stage writes only where its first stage has read, were their buffers one.
  bool returns_to_source = false;
  BlockShape block{};

  /// Whether each trip needs the one before it.
  [[nodiscard]] bool is_iteration() const {
    return loop.kind == LoopKind::Serial && digits.empty();
  }
};

struct Step {
  std::variant<Stage, OuterLoop> value;
};

/// Where the part p of the complex value e lies.
struct Layout {
  enum class Kind {
    Interleaved,  ///< at 2e + p
    Blocked,      ///< in a vector of real parts, or in the vector of imaginary parts after it
    Planar,       ///< at e + p · length/2
  };

  Kind kind = Kind::Interleaved;
  /// For a blocked layout, the lane of each value of a block.
  std::vector<Size> places{};
  /// Shared memory may have a gap after every `period` reals, as wide as its widest transfer.
  Size period = 0;
  Size gap = 1;
};

/// A buffer's memory space.
enum class Storage {
  Undecided,
  Input,
  Output,
  Diagonal,  ///< the caller's array for a run-time diagonal
  /// The entries of Diag(A * b), at the start of the scratch. They are computed before all stages.
  Computed,
  Work,
  /// The output's memory in a call where that is aligned for vectors, and else scratch.
  AlignedOutput,
  Private,  ///< scratch memory of which each thread has a copy
  Shared,   ///< the shared memory of a GPU's block, with a copy for each unit
  Registers,
};

struct Buffer {
  /// In reals.
  Size length;
  Domain domain;
  ScalarType type = ScalarType::F64;
  Layout layout{};
  /// A buffer that a stage overwrites in place shares the memory of that stage's target.
  std::optional<BufferId> host{};
  Storage storage = Storage::Undecided;
  /// Where it starts in its storage, and how far apart its copies lie: those of the threads, of the
  /// units of a block, or of the transforms of a GPU's batch.
  Size offset = 0;
  Size pitch = 0;

  /// For the program's input and output: how the caller's arrays hold it. Indices are then places
  /// in those arrays, which follow one another.
  std::optional<ArrayMap> map{};
  /// For a run-time diagonal: the name of the caller's array, and the leaf that has its entries.
  std::string name{};
  std::optional<Formula> diagonal{};

  [[nodiscard]] bool is_shared() const { return storage == Storage::Shared; }
  [[nodiscard]] bool is_diagonal() const { return diagonal.has_value(); }
  /// Whether a pair that is aligned in one copy is so in all.
  [[nodiscard]] bool has_even_pitch() const;
  /// Whether it is one array in which every real is a value's.
  [[nodiscard]] bool is_solid() const { return !map || (map->is_dense() && !map->split); }
  /// The reals that it occupies, with its gaps and the rest of its last block.
  [[nodiscard]] Size footprint() const;
  /// The place of an index in this buffer's layout.
  [[nodiscard]] Index address(const Index& index) const;
  /// Which of a side's arrays has an address, and the address in that.
  [[nodiscard]] std::pair<Size, Index> in_array(const Index& address) const;
};

struct Program {
  static constexpr BufferId input = 0;
  static constexpr BufferId output = 1;

  std::vector<Buffer> buffers;
  std::vector<Step> steps;
  /// With more than one, all threads run their shares of a step, and then wait for one another. An
  /// iteration is no such step, but those in its body are.
  Size threads = 1;
  /// The reals of scratch memory. On a GPU, each transform of the batch has so many.
  Size work_length = 0;
  /// Those that come before them for the computed diagonals, once for a whole batch.
  Size computed_length = 0;
  /// Whether a call starts the scratch far from the output's place in a page. A core takes a load
  /// to depend on an earlier store to the same place of any page, and such lines share cache sets.
  bool staggers_scratch = false;
  /// Whether the input and the output are the same memory.
  bool in_place = false;
  /// Whether the transforms of a batch run at once, so that none can borrow the output's memory.
  bool batched = false;
  /// In fixed point.
  std::optional<RoundingError> error{};

  /// The buffer whose memory this one uses; it may be the buffer itself.
  [[nodiscard]] BufferId home(BufferId id) const { return buffers[id].host.value_or(id); }
  /// The same, where all that may be the output in a call counts as that.
  [[nodiscard]] BufferId memory(BufferId id) const {
    const bool in_output =
        (in_place && id == input) || buffers[id].storage == Storage::AlignedOutput;
    return in_output ? output : home(id);
  }
};

/// Every stage, in the order of the text.
std::vector<Stage*> stages_of(std::vector<Step>& steps);
std::vector<const Stage*> stages_of(const std::vector<Step>& steps);

/// A loop over GPU blocks, and how often one call runs it.
struct CountedLaunch {
  const OuterLoop* launch;
  Size count;
};

/// In the order of the text.
std::vector<CountedLaunch> launches_of(const std::vector<Step>& steps);
std::vector<OuterLoop*> launch_loops_of(std::vector<Step>& steps);

/// Loops over GPU blocks that run side by side in one launch, and how often one call runs that.
struct GpuKernel {
  std::vector<const OuterLoop*> loops;
  Size count = 1;

  /// The most that any of the loops needs, and the fewest resident blocks that any asks for.
  [[nodiscard]] Size threads() const;
  [[nodiscard]] Size shared_length() const;
  [[nodiscard]] Size resident() const;
};

/// In the order of the text.
std::vector<GpuKernel> kernels_of(const std::vector<Step>& steps);

/// 1, or 2 if some trips of the step are held back.
int rounds_of(const Step& step);

/// Calls `visit` with each index that a body uses: those of its scale factors and its operands.
void for_each_index(const std::vector<Operation>& body,
                    const std::function<void(const Index&)>& visit);

bool body_depends_on(const LoopNest& nest, Variable variable);

/// Replaces variables in all indices and scale factors, but not in the loops.
void substitute(LoopNest& nest, const Substitution& replacement);

const Loop& loop_of(const LoopNest& nest, Variable variable);

/// One loop nest for a split, and two for a cut.
std::vector<LoopNest> refine(const LoopNest& nest, const Refinement& refinement);

/// The substitution that turns an index of the loop nest into that of one lane.
Substitution at_lane(const LoopNest& nest, const Lane& lane);

/// The address of each lane of each access; none for an access that is zero or dropped.
std::vector<std::vector<Index>> addresses(const LoopNest& nest, const std::vector<Access>& accesses,
                                          const Buffer& buffer);

/// Calls `body` with the values of the variables in each iteration of the loops.
void for_each_iteration(const std::vector<Loop>& loops, Variable variables,
                        const std::function<void(std::span<const Size>)>& body);

/// A formula for the codelet: its name, if that is whole.
std::string codelet_text(const Codelet& codelet);

std::string to_string(const Program& program);

}  // namespace volute
