// Σ-SPL: the loop form, at the centre of the compiler.
//
// A formula says what is computed, and a program of this form says in which order and where. It is
// a sequence of stages. A stage is one pass from a source buffer to a target buffer, and its range
// is a list of loop nests, each with its own body:
//
//     for all i:   target[scatter(i, ·)] = codelet(i) · source[gather(i, ·)]
//
// A codelet is small enough to become straight-line code. Its inputs and outputs, the accesses,
// each have their own index, so an access may run backwards, stand still, be zero or be dropped.
// That is why permutations cost no pass: they change the indices of a neighbour. Diagonals become
// scale factors in its body.
//
// All data is real here: part p of the complex value e has the index 2e + p. Where that index lies
// in memory is the layout of its buffer.
//
// One form serves from lowering to code generation. Each pass fills in more of it (lanes, layouts,
// outer loops, storage) and leaves a program that interpret() can run, so any pass can be held
// against the formula that it started from.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "formula/spl/arrays.hpp"
#include "rewrite/sigma/index.hpp"
#include "rewrite/sigma/scale.hpp"

namespace volute {

/// The variable takes the values 0, step, 2·step, … and each iteration covers `step` values in its
/// lanes. If the step does not divide the extent, the last iteration moves back to end at the
/// extent, and computes some values a second time.
struct Loop {
  Variable variable;
  Size extent;
  Size step = 1;

  [[nodiscard]] Size trips() const { return ceil_div(extent, step); }
  [[nodiscard]] bool overlaps() const { return extent % step != 0; }
  [[nodiscard]] Size value_at(Size trip) const { return std::min(trip * step, extent - step); }
};

/// How threads divide the trips of a loop.
struct ThreadPartition {
  Variable variable;
  /// Share s has the trips from bounds[s] up to bounds[s + 1].
  std::vector<Size> bounds;
  /// Where neighbouring shares would meet inside a cache line, the last so many trips of each wait
  /// for a second round. The two never write that line at once.
  Size held_back = 0;

  [[nodiscard]] Size shares() const { return count_of(bounds) - 1; }
  [[nodiscard]] int rounds() const { return held_back > 0 ? 2 : 1; }
  /// The first trip of a share in a round, and the one after its last.
  [[nodiscard]] std::pair<Size, Size> range(Size share, int round) const;
  /// The part of all trips that the largest share has.
  [[nodiscard]] double load() const;
};

/// A constant formula, applied to all accesses.
struct Codelet {
  Formula formula;
  Domain domain;
  /// What it is the expansion of, for people. It may be empty, or cut short.
  std::string name{};
};

/// A factor for each access, or in the complex domain for each pair of accesses.
struct Scaling {
  std::vector<Scale> factors;
  Domain domain;
  /// Scalings of one loop nest that have the same number keep their factors in the same table.
  int table = 0;
};

using Operation = std::variant<Codelet, Scaling>;

/// Nothing stands for an input that is zero, or for an output that is dropped.
using Access = std::optional<Index>;

/// How far one lane is ahead of the loop variables.
using Lane = std::vector<std::pair<Variable, Size>>;

struct LoopNest {
  /// Outermost first. No iteration depends on another.
  std::vector<Loop> loops;
  std::vector<Access> gather;
  /// In the order of application; a copy has none.
  std::vector<Operation> body;
  std::vector<Access> scatter;

  /// The iterations that run at once, in the order of their place in a vector register.
  std::vector<Lane> lanes{Lane{}};
  /// Whether each takes two places, for the real and the imaginary part of a value. Otherwise the
  /// parts are in different registers.
  bool paired = false;
  /// The outer loop around a tile. Scale factors may depend on its variable, and
  /// accesses do not.
  std::optional<Loop> tile{};
  /// In a stage that stands between barriers. Without it, the first thread runs the whole loop
  /// nest.
  std::optional<ThreadPartition> partition{};

  [[nodiscard]] Size width() const { return count_of(lanes) * (paired ? 2 : 1); }
  [[nodiscard]] Size trips() const;
  /// A number above that of every variable.
  [[nodiscard]] Variable free_variable() const;
};

using BufferId = int;

struct Stage {
  BufferId source;
  BufferId target;
  std::vector<LoopNest> nests;
  Schedule schedule;
  /// The factor of the formula that the stage computes, for people.
  std::string label;
};

struct Step;

/// Steps that run `count` times.
struct OuterLoop {
  Size count = 1;
  /// Where some buffers start in each trip, whose number is the variable 0. If any buffer moves,
  /// no trip depends on another.
  std::vector<std::pair<BufferId, Index>> advances;
  std::vector<Step> body;
  /// The body is stages only, and becomes one block of straight-line code.
  bool unrolled = false;
  /// A trip's last stage writes only where its first stage has read, were their buffers one.
  bool returns_to_source = false;
  std::optional<ThreadPartition> partition{};

  /// Whether each trip needs the one before it.
  [[nodiscard]] bool is_iteration() const { return advances.empty() && !unrolled; }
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
};

enum class Storage {
  Undecided,
  Input,
  Output,
  Work,
  Private,  ///< scratch memory of which each thread has a copy
  Shared,   ///< the shared memory of a block of GPU threads
  Registers,
  Diagonal,  ///< the caller's array for a run-time diagonal
};

struct Buffer {
  /// In reals.
  Size length;
  Domain domain;
  Layout layout{};
  /// A buffer that a stage overwrites in place shares the memory of that stage's target.
  std::optional<BufferId> host{};
  Storage storage = Storage::Undecided;
  /// Where it starts in its storage, in reals.
  Size offset = 0;

  /// For the program's input and output: how the caller's arrays hold it. Indices are then places
  /// in those arrays, the second of a split side following the first.
  std::optional<ArrayMap> map{};
  /// For a run-time diagonal.
  std::string name{};

  /// Whether it is one array in which every real is a value's.
  [[nodiscard]] bool is_solid() const { return !map || (map->is_dense() && !map->split); }
  /// The reals that it occupies, with the rest of its last block.
  [[nodiscard]] Size footprint() const;
  /// The place of an index in this buffer's layout.
  [[nodiscard]] Index address(const Index& index) const;
};

struct Program {
  static constexpr BufferId input = 0;
  static constexpr BufferId output = 1;

  std::vector<Buffer> buffers;
  std::vector<Step> steps;
  /// With more than one, all threads run their shares of a step, and then wait for one another.
  /// An outer loop that is an iteration is no such step, but those in its body are.
  Size threads = 1;
  /// The reals of scratch memory, and how far apart the threads' private parts of it lie.
  Size work_length = 0;
  Size private_length = 0;

  /// Whether the input and the output are the same memory.
  bool in_place = false;

  /// The buffer whose memory this one uses; it may be the buffer itself.
  [[nodiscard]] BufferId home(BufferId id) const { return buffers[id].host.value_or(id); }
};

/// Appends a buffer for each run-time diagonal. Only scale factors read them, and no stage does.
void add_diagonals(std::vector<Buffer>& buffers, const std::vector<NamedDiagonal>& diagonals);

/// Every stage, in the order of the text.
std::vector<Stage*> stages_of(std::vector<Step>& steps);
std::vector<const Stage*> stages_of(const std::vector<Step>& steps);

/// 1, or 2 if some trips of the step are held back.
int rounds_of(const Step& step);

/// Replaces variables in all indices and scale factors, but not in the loops.
void substitute(LoopNest& nest, const Index::Substitution& replacement);

const Loop& loop_of(const LoopNest& nest, Variable variable);

/// Whether a scale factor of the loop nest depends on the variable.
bool scales_depend_on(const LoopNest& nest, Variable variable);

/// One loop nest for a split, and two for a cut.
std::vector<LoopNest> refine(const LoopNest& nest, const Refinement& refinement);

/// The substitution that turns an index of the loop nest into that of one lane.
Index::Substitution at_lane(const LoopNest& nest, const Lane& lane);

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
