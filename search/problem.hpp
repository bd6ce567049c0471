// What is searched for, and the way from a candidate to its code.
#pragma once

#include <functional>

#include "codegen/dag/linear_dag.hpp"
#include "codegen/simd/code.hpp"
#include "formula/spl/specification/specification.hpp"
#include "rules/rule_set.hpp"
#include "rules/ruletree.hpp"
#include "runtime/route.hpp"
#include "search/cost/model.hpp"

namespace volute {

enum class Objective {
  Time,
  Operations,  ///< real additions plus multiplications
  Bytes,       ///< of code and tables
  Ram,         ///< the bytes of scratch, stack and computed tables
};

/// As the command line spells it.
std::string_view name_of(Objective objective);

/// Long work passes it between its steps, from any of its threads, and ends with what it throws.
struct Checkpoint {
  std::function<void()> action{};

  void pass() const {
    if (action) action();
  }
};

struct Problem {
  Problem(const Specification& what, const Target& where, Objective measure = Objective::Time)
      : specification(what),
        formula(what.matrix()),
        arrays(where.is_gpu() ? what.arrays_of_one() : what.arrays()),
        target(where),
        objective(measure),
        rules({.gpu = where.is_gpu(), .fixed_point = where.is_fixed_point()}) {}

  Specification specification;
  /// What a ruletree breaks down: one transform of the batch, with its norm.
  Formula formula;
  /// On a GPU, where the batch is an argument, those of one transform.
  Arrays arrays;
  Target target;
  Objective objective;
  RuleSet rules;
  Profile profile = built_in_profile();
  Checkpoint checkpoint{};
  /// For the objective Bytes: how many functions of a library share their codelets and tables.
  Size sharers = 1;
  /// How the winner will run, and so how a timed search holds its final.
  Route route = Route::Compiler;

  /// The bytes of the larger side, for one transform and for the batch.
  [[nodiscard]] Size transform_bytes() const;

  [[nodiscard]] Size data_bytes() const { return arrays.in.transforms() * transform_bytes(); }
  /// Whether the code is expected to do nearly all of its operations in vectors.
  [[nodiscard]] bool wants_vectors() const;
};

/// The most that a transform's tables may take.
constexpr Size max_table_bytes = Size{1} << 30;

/// Throws BadInput if so many bytes are past that limit.
void check_tables(Size bytes, const Formula& formula, Precision precision);

/// The code for a ruletree, as far as its cost depends on it: without the code that fills its
/// tables.
Code draft(const Ruletree& tree, const Arrays& arrays, const Target& target, DagCache& dags);

/// The code of a GPU's __device__ function. Throws BadInput if the formula is too large for one.
Code implement_in_block(const Ruletree& tree, const Problem& problem, DagCache& dags);

/// Adds to the draft of a formula what fills its tables and computes its diagonals. Throws BadInput
/// if the tables are past the limit.
Code complete(Code draft, const Formula& formula, DagCache& dags, const Checkpoint& checkpoint);

/// Both steps.
Code implement(const Ruletree& tree, const Arrays& arrays, const Target& target, DagCache& dags,
               const Checkpoint& checkpoint = {});

}  // namespace volute
