#include "search/cost/estimate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "formula/number/reproducible.hpp"
#include "formula/spl/analysis/unrolled.hpp"
#include "rewrite/lower/batch.hpp"
#include "search/cost/microcontroller.hpp"
#include "search/space/space.hpp"

namespace volute {
namespace {

constexpr double bytes_per_stage = 100;
/// The cycles that a real of scratch is worth, where RAM is what counts.
constexpr double price_of_scratch = 100;
/// The largest codelets that are worth their spills. A real DFT's save a stage with awkward ends.
constexpr double most_codelet_reals = 65;
constexpr double most_real_dft_reals = 81;
constexpr double most_short_reals = 33;
constexpr double most_little_reals = 21;
constexpr Size largest_short_prime = 31;
/// A real codelet with no loop around it is scalar code. One of this size is a small part of a
/// transform that wants vectors.
constexpr Size largest_scalar_codelet = 9;

/// The mean of the reals on the two sides.
double mean_reals(const Formula& formula, const Context& context) {
  return static_cast<double>(formula.cols() * parts_of(context.domain) +
                             formula.rows() * parts_of(formula.output_for(context.domain))) /
         2;
}

/// A row of constants is taken to run over shifts of one stream.
bool is_stencil(const Formula& formula) { return formula.is<spl::Matrix>() && formula.rows() == 1; }

/// In fixed point, a convolution through DFTs costs 10 dB or more, which the search prices so high.
constexpr double price_of_convolving = 30;

bool has_spectrum(const Formula& formula) {
  return formula.is<spl::RowSums>() || std::ranges::any_of(formula.operands(), has_spectrum);
}

/// The largest codelets that leave a GPU thread room for everything else, in 32-bit registers.
constexpr double most_codelet_words = 68;

bool is_beyond_cache(const Problem& problem) {
  return problem.transform_bytes() > (problem.target.is_gpu()
                                          ? problem.target.machine->gpu.unpadded_shared_bytes()
                                          : problem.target.machine->caches.second_level_bytes);
}

/// Codelets stay small where registers are few, and where they have to recur in a library.
double most_reals_of(const Problem& problem) {
  const Size reals = problem.transform_bytes() / bytes_of(problem.target.precision);
  const bool is_one_codelet = static_cast<double>(reals) <= most_codelet_reals;
  if (problem.objective == Objective::Ram || problem.sharers > 1) return most_little_reals;
  if (problem.objective == Objective::Operations || is_one_codelet ||
      !is_for_microcontroller(problem.target, problem.data_bytes()))
    return std::numeric_limits<double>::infinity();
  return problem.target.lanes() > 1 ? most_little_reals : most_short_reals;
}

double traffic_of(const Problem& problem) {
  const auto& [core, caches, counts, gpu] = *problem.target.machine;
  if (problem.target.is_gpu()) return gpu.exchange_instructions * core.cycles_per_instruction;
  const Size bytes =
      is_for_microcontroller(problem.target, problem.data_bytes()) ? 0 : 2 * problem.data_bytes();
  const double per_line = bytes <= caches.first_level_bytes    ? 0
                          : bytes <= caches.second_level_bytes ? 1
                                                               : 2;
  return core.cycles_per_transfer +
         per_line *
             static_cast<double>(problem.target.lanes() * bytes_of(problem.target.precision)) /
             Caches::line_bytes;
}

}  // namespace

Estimator::Estimator(const Problem& problem, bool paired, bool short_code)
    : objective_(problem.objective),
      counts_operations_(problem.objective == Objective::Operations),
      counts_bytes_(problem.objective == Objective::Bytes && problem.sharers == 1),
      wants_vectors_(problem.wants_vectors()),
      beyond_cache_(is_beyond_cache(problem)),
      has_no_caches_(is_for_microcontroller(problem.target, problem.data_bytes())),
      short_code_(short_code),
      most_reals_(most_reals_of(problem)),
      target_(problem.target),
      lanes_(counts_operations_ ? 1 : ceil_div(target_.lanes(), paired ? 2 : 1)),
      parts_(paired ? 1 : 2),
      traffic_(traffic_of(problem)) {}

Context Estimator::outermost(const Problem& problem, const Schedule& schedule) const {
  Outline::Item whole{Outline::Item::Kind::Child, problem.formula};
  whole.right = transforms_abreast(problem.arrays, schedule, problem.target);
  whole.left = problem.arrays.in.transforms() / whole.right;
  return inside({.domain = problem.arrays.in.domain}, whole);
}

Size Estimator::representative(Size extent) const {
  if (extent >= lanes_ && (extent & (lanes_ - 1)) == 0) return lanes_;
  // A long loop's tail costs little, but it never becomes a multiple of the width by accident.
  const Size twos = extent & -extent;
  return extent > 4 * lanes_ ? 8 * lanes_ - twos : extent > 2 * lanes_ ? 3 * lanes_ + twos : extent;
}

Context Estimator::inside(const Context& outer, const Outline::Item& item) const {
  const bool joins = outer.left < lanes_ && is_power_of_two(outer.left);
  const Size right = representative(outer.right * item.right);
  return {right >= lanes_ ? 1 : representative(joins ? outer.left * item.left : outer.left), right,
          item.formula.input_for(item.domain.value_or(outer.domain)),
          outer.unrolled || item.unrolled};
}

bool Estimator::is_worth_unrolling(const Formula& formula, const Context& context) const {
  if (!may_unroll(formula, objective_) || (!counts_operations_ && has_many_constants(formula)))
    return false;
  const bool scalar =
      context.left * context.right == 1 && formula.linearity() != Linearity::ComplexMatrix;
  if (wants_vectors_ && scalar && formula.cols() > largest_scalar_codelet) return false;
  if (target_.is_gpu() && !counts_operations_ &&
      mean_reals(formula, context) * static_cast<double>(bytes_of(target_.precision)) >
          most_codelet_words * Gpu::word_bytes)
    return false;
  if (short_code_ && !counts_operations_ && mean_reals(formula, context) > most_short_reals &&
      !(is_prime(formula.cols()) && formula.cols() <= largest_short_prime) &&
      context.left * context.right > 1)
    return false;
  if (mean_reals(formula, context) > most_reals_ &&
      !(is_prime(formula.cols()) && formula.cols() <= largest_short_prime))
    return false;
  return counts_operations_
             ? std::max(formula.rows(), formula.cols()) <= 256
             : mean_reals(formula, context) <= (formula.linearity() == Linearity::OverReals
                                                    ? most_real_dft_reals
                                                    : most_codelet_reals);
}

double Estimator::occupancy(Size extent) const {
  const Size steps = extent >= lanes_ ? ceil_div(extent, lanes_)
                                      : std::min(2, std::popcount(static_cast<unsigned>(extent)));
  return static_cast<double>(extent) / static_cast<double>(steps);
}

double Estimator::codelet(const Formula& formula, double instructions,
                          const Context& context) const {
  // Only a matrix on complex data can work on whole values.
  const bool matrix =
      context.domain == Domain::Complex && formula.linearity() != Linearity::OverReals;
  if (matrix && formula.linearity() == Linearity::RealMatrix) instructions *= parts_;
  if (counts_operations_) return instructions;
  const double vectors =
      (is_stencil(formula) ? 1 : mean_reals(formula, context)) * (matrix ? parts_ / 2 : 1);
  if (counts_bytes_) return 5 * (instructions + 2 * vectors) + bytes_per_stage;
  const double spills =
      vectors * std::max(0.0, reproducible::log2(vectors / (0.8 * target_.isa->registers)));
  // Beyond the first-level cache, each input of a codelet is a stream that the hardware has to
  // follow.
  const double streams =
      traffic_ > target_.machine->core.cycles_per_transfer && !target_.is_gpu() &&
              !is_stencil(formula)
          ? 1 + 0.3 * std::max(0.0, reproducible::log2(static_cast<double>(formula.cols()) / 10))
          : 1;
  const Core& core = target_.machine->core;
  const double cycles = streams * (core.cycles_per_instruction * instructions + traffic_ * vectors +
                                   core.cycles_per_spill * spills + 1);
  const auto filled = [&](Size extent) {
    return occupancy(extent) * (matrix || extent < lanes_ ? 1 : 2 / parts_);
  };
  const double along = cycles / filled(context.right);
  if (context.right >= lanes_) return along;

  // The lanes come from an outer loop, and are transposed in registers on one side.
  const bool fits =
      formula.cols() * context.right * parts_of(context.domain) % target_.lanes() == 0;
  const Size extent = is_power_of_two(context.right) ? context.left * context.right : context.left;
  const double transposing = target_.isa->gathers ? 0.3 : fits ? 0.6 : 1.0;
  return std::min(along, (cycles + vectors * transposing) / filled(extent));
}

double Estimator::crowding(const Outline::Item& item, const Context& context) const {
  if (counts_operations_ || counts_bytes_ || target_.is_gpu() || has_no_caches_) return 1;
  const Size way_bytes =
      target_.machine->caches.first_level_bytes / target_.machine->caches.first_level_ways;
  const Size stride = item.right * parts_of(context.domain) * bytes_of(target_.precision);
  const Size in_one_set = item.formula.cols() * std::gcd(stride, way_bytes) / way_bytes;
  const Size ways = target_.machine->caches.first_level_ways;
  return in_one_set > ways ? 1.5 : in_one_set == ways && item.formula.cols() > ways ? 1.2 : 1;
}

bool Estimator::has_summands(const Formula& formula, const Outline& outline,
                             const Context& context) const {
  return std::ranges::any_of(outline.items, [&](const Outline::Item& item) {
    return item.kind == Outline::Item::Kind::Child &&
           item.count * mean_reals(item.formula, inside(context, item)) <
               0.75 * mean_reals(formula, context);
  });
}

double Estimator::surcharge(const Formula& formula, const Outline& outline,
                            const Context& context) const {
  const bool sprawls = (short_code_ || most_reals_ <= most_short_reals) && !counts_operations_ &&
                       outline.application.children.size() > 1 &&
                       has_summands(formula, outline, context);
  const bool is_noisy = target_.is_fixed_point() &&
                        std::ranges::any_of(outline.items, has_spectrum, &Outline::Item::formula);
  return (sprawls ? 1.3 : 1) * (is_noisy ? price_of_convolving : 1);
}

double Estimator::launches(const Formula& formula, const Outline& outline,
                           const Context& context) const {
  const Machine& machine = *target_.machine;
  const Size room = machine.gpu.unpadded_shared_bytes();
  const auto passes_over = [&](double reals) {
    return reals * machine.gpu.pass_instructions * machine.core.cycles_per_instruction;
  };
  // A block takes as many neighbouring transforms as fill a sector.
  const auto bytes_in_block = [](const Formula& f) {
    return std::max(f.rows(), f.cols()) * Gpu::sector_bytes;
  };
  const double all = mean_reals(formula, context);
  if (bytes_in_block(formula) <= room) {
    // The stages of a direct sum differ from loop nest to loop nest, so a launch cannot cut them
    // into units. An order by residues keeps what is next to it from merging.
    return has_summands(formula, outline, context) ||
                   std::ranges::count(outline.items, Outline::Item::Kind::Scattering,
                                      &Outline::Item::kind) > 0
               ? passes_over(all)
               : 0;
  }
  double reals = 0;
  std::vector<const Outline::Item*> parts;
  for (const Outline::Item& item : outline.items) {
    // It moves a sector for each value. It also ties the units of a launch together, and the
    // launches that this adds cost about as much again.
    if (item.kind == Outline::Item::Kind::Scattering) {
      const Size reals_of_sector = Gpu::sector_bytes / bytes_of(target_.precision);
      reals += 2 * item.count * static_cast<double>(item.formula.rows() * reals_of_sector);
    }
    if (item.kind == Outline::Item::Kind::Child || item.kind == Outline::Item::Kind::Codelet)
      parts.push_back(&item);
  }
  // Where the way back is the way there in reverse, one block does the last part of both.
  if (!parts.empty() && parts.back()->backwards && !parts.front()->backwards) parts.pop_back();
  for (const Outline::Item* item : parts) {
    const Size bytes = bytes_in_block(item->formula);
    const double price = 2 * bytes > machine.gpu.resident_shared_bytes
                             ? machine.gpu.price_of_lone_blocks
                         : bytes > Gpu::plain_shared_bytes ? 1.3
                                                           : 1;
    if (bytes <= room)
      reals += price * item->count * mean_reals(item->formula, inside(context, *item));
  }
  return passes_over(reals);
}

double Estimator::overflow(const Formula& formula, const Outline& outline,
                           const Context& context) const {
  // A rule that arranges passes has nothing to offer within a block.
  if (!beyond_cache_ && outline.rule->for_gpus_only) return std::numeric_limits<float>::max();
  const bool counts_ram = objective_ == Objective::Ram;
  if ((!beyond_cache_ && !counts_ram) || counts_operations_ || counts_bytes_) return 0;
  if (target_.is_gpu()) return launches(formula, outline, context);
  const Size sides = std::max(formula.cols() * parts_of(context.domain),
                              formula.rows() * parts_of(formula.output_for(context.domain)));
  Size most = 0;
  for (const Outline::Item& item : outline.items)
    most = std::max(most, item.left * (is_stencil(item.formula) ? 1 : item.formula.cols()) *
                              item.right * parts_of(inside(context, item).domain));
  if (counts_ram) return most > sides ? price_of_scratch * static_cast<double>(most) : 0;
  return most > sides
             ? 2 * traffic_ * static_cast<double>(most) / static_cast<double>(target_.lanes())
             : 0;
}

double Estimator::move(const Outline::Item& item, const Context& context) const {
  using Kind = Outline::Item::Kind;
  const double values = mean_reals(item.formula, context) / 2;
  if (counts_bytes_) {
    const double per_value =
        item.kind == Kind::Diagonal ? 2 * static_cast<double>(bytes_of(target_.precision)) : 4;
    return item.kind == Kind::Transposition ? 0 : values * per_value + bytes_per_stage;
  }
  if (item.kind == Kind::Diagonal) {
    const auto* twiddle = item.formula.as<spl::Twiddle>();
    const double ones =
        twiddle != nullptr
            ? static_cast<double>(std::max(twiddle->m, item.formula.rows() / twiddle->m))
            : 0;
    return (values - ones) *
           (counts_operations_ ? 6 : (0.5 + 0.7 * parts_) / static_cast<double>(lanes_));
  }
  if (counts_operations_) return 0;
  // Whole vectors move for nothing, but for an address from a table, which no prefetcher follows.
  if (context.right >= lanes_ && lanes_ > 1)
    return item.kind == Kind::Scattering ? values * traffic_ / static_cast<double>(lanes_) : 0;
  // A gather takes the place of the shuffles.
  if (target_.isa->gathers && item.kind == Kind::Transposition)
    return values * 0.2 / static_cast<double>(lanes_);
  if (item.kind == Kind::Scattering) return values * (lanes_ > 1 ? 0.9 : 0.4);
  return lanes_ > 1 ? values * parts_ * 0.65 / static_cast<double>(lanes_) : 0;
}

}  // namespace volute
