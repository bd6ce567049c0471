// Walks the factors of a formula, and exchanges whenever the next dimension is a divided one.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formula/spl/constructors.hpp"
#include "formula/spl/run_time.hpp"
#include "rewrite/ranks/distribution.hpp"
#include "rewrite/ranks/kernels.hpp"
#include "rewrite/ranks/sweeps.hpp"

namespace volute {
namespace {

/// The splits with which a dimension is whole. From one dimension to the next, only the ranks of a
/// row of the grid, or those of a column, exchange anything.
std::vector<Split> splits_for(Size axis, Size dimensions, Decomposition decomposition) {
  using enum Split;
  constexpr std::array<std::array<Split, 3>, 3> slabs{
      {{Whole, Rows, Whole}, {Rows, Whole, Whole}, {Rows, Whole, Whole}}},
      pencils{{{Whole, Rows, Columns}, {Rows, Whole, Columns}, {Rows, Columns, Whole}}};
  const auto& splits = (decomposition == Decomposition::Slab ? slabs : pencils).at(axis);
  return {splits.begin(), splits.begin() + dimensions};
}

/// I(1) does not count, because a norm writes a transform of one point so, and its exchanges stay.
bool does_nothing(const Formula& axis) { return axis.is<spl::Identity>() && axis.rows() > 1; }

/// A step that may get more factors.
struct OpenStep {
  Size first_axis;
  Size last_axis;
  DistributedArray from;
  Lines lines;
};

class Distributor {
 public:
  Distributor(const Formula& formula, const Spreading& spreading, Precision precision)
      : formula_(formula),
        precision_(precision),
        factors_(array_factors_of(formula)),
        result_{.decomposition = spreading.decomposition,
                .diagonals = run_time_diagonals(formula)} {
    for (const ArrayFactor& factor : factors_) {
      if (const auto* sweep = std::get_if<Sweep>(&factor)) sweeps_.push_back(sweep);
    }
    for (const Formula& axis : sweeps_.front()->axes) at_.extents.push_back(axis.cols());
    result_.points = at_.extents;
    for (const Sweep* sweep : sweeps_)
      result_.points.back() = std::max(result_.points.back(), sweep->axes.back().rows());
    if (spreading.decomposition == Decomposition::Pencil && last_axis() != 2)
      throw cannot_distribute(formula, "pencils need three dimensions", "use slabs");
    const bool takes_spectrum = sweeps_.front()->is_backward(),
               gives_spectrum = !sweeps_.back()->is_backward();
    if (spreading.transposed && !takes_spectrum && !gives_spectrum)
      throw cannot_distribute(
          formula, "neither of its sides is a spectrum to leave transposed",
          "leave out --transposed: between the transforms, the array is transposed anyway");
    at_.domain = formula.shape().input;
    at_.splits =
        splits_of_side(spreading.in_transposed || (spreading.transposed && takes_spectrum));
    last_splits_ =
        splits_of_side(spreading.out_transposed || (spreading.transposed && gives_spectrum));
    result_.arrays.resize(result_.sides());
    result_.arrays.front() = at_;
  }

  Distribution run() {
    Size sweeps_left = count_of(sweeps_);
    for (const ArrayFactor& factor : factors_) {
      std::visit(Overloaded{[&](const Sweep& sweep) { add_sweep(sweep), --sweeps_left; },
                            [&](const Scalar& number) { add_pointwise(number); },
                            [&](const Formula& diagonal) {
                              // At an end of the formula, a diagonal is divided like that side.
                              if (sweeps_left == 0) move_to(last_splits_);
                              add_diagonal(diagonal);
                            }},
                 factor);
    }
    finish();
    return std::move(result_);
  }

 private:
  [[nodiscard]] Size last_axis() const { return count_of(at_.extents) - 1; }

  [[nodiscard]] std::vector<Split> splits_of_side(bool transposed) const {
    return splits_for(transposed ? 0 : last_axis(), last_axis() + 1, result_.decomposition);
  }

  /// With slabs, the last two of three dimensions are whole together.
  [[nodiscard]] bool takes_planes(const Sweep& sweep) const {
    return result_.decomposition == Decomposition::Slab && last_axis() == 2 &&
           (is_small_plane(at_.extents[1] * std::min(sweep.axes[2].rows(), sweep.axes[2].cols()),
                           at_.extents[0], precision_) ||
            (does_nothing(sweep.axes[0]) && sweep.axes[2].rows() != sweep.axes[2].cols()));
  }

  /// It starts with a dimension that is whole, unless the kinds of its data fix the order.
  void add_sweep(const Sweep& sweep) {
    const Shape& last = sweep.axes.back().shape();
    const bool downwards =
        last.input != last.output ? last.input == Domain::Real : !is_transposed(at_);
    const bool planes =
        takes_planes(sweep) && !(does_nothing(sweep.axes[1]) && does_nothing(sweep.axes[2]));
    const Size count = planes ? 2 : last_axis() + 1;
    for (Size i = 0; i < count; ++i) {
      const Size axis = downwards ? count - 1 - i : i;
      if (planes && axis == 1) {
        add_along(1, 2, plane_formula(sweep.axes[1], sweep.axes[2]));
      } else if (!does_nothing(sweep.axes[axis])) {
        add_along(axis, axis, sweep.axes[axis]);
      }
    }
  }

  void add_along(Size first, Size last, const Formula& formula) {
    if (at_.splits[first] != Split::Whole)
      move_to(splits_for(first, last_axis() + 1, result_.decomposition));
    if (!open_ || open_->first_axis != first || open_->last_axis != last) open(first, last);
    open_.value().lines.factors.emplace_back(formula);
    at_.extents[last] = formula.rows() / (formula.cols() / at_.extents[last]);
    at_.domain = formula.output_for(at_.domain);
  }

  /// It joins the step before it, or else the next.
  void add_pointwise(const LineFactor& factor) {
    (open_ ? open_->lines.factors : waiting_).push_back(factor);
  }

  void add_diagonal(const Formula& diagonal) {
    const NamedDiagonal& entries = diagonal.as<spl::RunTimeDiagonal>()->entries;
    const DistributedArray own{at_.extents, at_.splits, entries.domain};
    DistributedArray& side = result_.arrays[side_of(entries.name)];
    if (!side.extents.empty() && side != own)
      throw cannot_distribute(
          formula_, fmt::format("a rank would need two different parts of '{}'", entries.name),
          "give the second diagonal a name of its own");
    side = own;
    add_pointwise(WholeDiagonal{diagonal});
  }

  [[nodiscard]] Size side_of(const std::string& diagonal) const {
    const std::vector<NamedDiagonal>& all = result_.diagonals;
    return 2 + (std::ranges::find(all, diagonal, &NamedDiagonal::name) - all.begin());
  }

  void open(Size first, Size last) {
    close();
    const Size length = at_.extents[first] * (first == last ? 1 : at_.extents[last]);
    if (length > max_values)
      throw cannot_distribute(formula_,
                              fmt::format("a rank would transform {} values at once", length),
                              "a line or a plane may have at most 2^27");
    open_ = {first, last, at_,
             Lines{at_.values() / length, length, at_.domain, last == last_axis(),
                   std::exchange(waiting_, {})}};
  }

  /// For factors that need no particular dimension.
  void open_anywhere() {
    Size axis = last_axis();
    while (at_.splits[axis] != Split::Whole) --axis;
    open(axis, axis);
  }

  void close() {
    if (!open_) return;
    const OpenStep step = *std::exchange(open_, std::nullopt);
    const Size lines = lines_in_tile(step.lines, precision_);
    LocalStep& closed =
        result_.steps.emplace_back(LocalStep{step.first_axis,
                                             step.last_axis,
                                             lines,
                                             tile_formula(step.lines, lines),
                                             {number_of(step.from), number_of(at_)}});
    for (const NamedDiagonal& each : run_time_diagonals(closed.kernel))
      closed.arrays.push_back(side_of(each.name));
  }

  Size number_of(const DistributedArray& array) {
    std::vector<DistributedArray>& all = result_.arrays;
    const auto found = std::find(all.begin() + result_.sides(), all.end(), array);
    if (found != all.end()) return found - all.begin();
    all.push_back(array);
    return count_of(all) - 1;
  }

  void move_to(const std::vector<Split>& splits) {
    if (at_.splits != splits) exchange(splits);
  }

  void exchange(const std::vector<Split>& splits) {
    const auto is_diagonal = [](const LineFactor& factor) {
      return std::holds_alternative<WholeDiagonal>(factor);
    };
    if (std::ranges::any_of(waiting_, is_diagonal)) open_anywhere();
    close();
    const Size from = number_of(at_);
    at_.splits = splits;
    result_.exchanges.push_back({count_of(result_.steps), from, number_of(at_)});
  }

  /// A step that copies may be needed, because no message may reach the output while the input,
  /// which can be the same array, is still being read.
  void finish() {
    const bool has_left_input = !result_.exchanges.empty();
    if (at_.splits != last_splits_ || !has_left_input) exchange(last_splits_);
    if (!has_left_input || !waiting_.empty()) open_anywhere();
    close();
    result_.arrays[1] = at_;
    check_shapes();
  }

  /// Between exchanges the steps work in place. Only the first can take its values from the input
  /// in another shape, and only the last can give them to the output in one.
  void check_shapes() const {
    const Size count = count_of(result_.steps);
    for (Size i = 0; i < count; ++i) {
      const std::vector<Size>& arrays = result_.steps[i].arrays;
      if (arrays[0] == arrays[1] || (i == 0 && result_.exchanges.front().after > 0) ||
          (i == count - 1 && result_.exchanges.back().after < count))
        continue;
      throw cannot_distribute(
          formula_, "its rows would change their length or their kind between two exchanges",
          "real rows have to be the formula's own input or output, and not transposed; otherwise "
          "generate a function for each transform");
    }
  }

  const Formula& formula_;
  Precision precision_;
  std::vector<ArrayFactor> factors_;
  std::vector<const Sweep*> sweeps_;
  Distribution result_;
  /// The array as the factors so far leave it.
  DistributedArray at_{};
  std::vector<Split> last_splits_;
  std::optional<OpenStep> open_;
  /// Pointwise factors for the next step.
  std::vector<LineFactor> waiting_;
};

}  // namespace

Distribution distribute(const Formula& formula, const Spreading& spreading, Precision precision) {
  return Distributor(formula, spreading, precision).run();
}

}  // namespace volute
