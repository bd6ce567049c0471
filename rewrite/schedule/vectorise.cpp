#include "rewrite/schedule/vectorise.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <numeric>

#include "formula/number/reproducible.hpp"
#include "rewrite/passes.hpp"
#include "rewrite/schedule/in_place.hpp"
#include "rewrite/schedule/tidy.hpp"

namespace volute {
namespace {

// The estimates here count instructions, roughly. They only rank the mappings of one loop nest, or
// the ways to merge one index map; the cost model judges the finished code.

/// A gather is one instruction, but it takes several times as long as a load.
constexpr double price_of_gathering = 0.4;

/// `count` consecutive values of a loop's variable.
struct Digit {
  Loop loop;
  Size count;
};

struct Mapping {
  /// Least significant first. Only the last may leave a tail.
  std::vector<Digit> digits;
  bool paired = false;
  /// Estimated instructions for each iteration of the unmapped loop nest.
  double cost = std::numeric_limits<double>::infinity();
};

std::vector<Lane> lanes_of(const std::vector<Digit>& digits) {
  std::vector<Lane> lanes{Lane{}};
  for (const Digit& digit : digits) {
    std::vector<Lane> wider;
    for (Size offset = 0; offset < digit.count; ++offset) {
      for (Lane lane : lanes) {
        lane.emplace_back(digit.loop.variable, offset);
        wider.push_back(std::move(lane));
      }
    }
    lanes = std::move(wider);
  }
  return lanes;
}

/// Whether the codelet can work on whole values: its matrices are complex ones on pairs of
/// accesses, and no part is scaled by zero, which would let an infinity through.
bool can_pair(const LoopNest& nest) {
  const auto in_pairs = [](const std::vector<Access>& accesses) {
    for (std::size_t i = 0; i + 1 < accesses.size(); i += 2) {
      if (accesses[i].has_value() != accesses[i + 1].has_value()) return false;
    }
    return accesses.size() % 2 == 0;
  };
  const auto takes_values = [](const Operation& operation) {
    if (const auto* scaling = std::get_if<Scaling>(&operation)) {
      return scaling->domain == Domain::Complex ||
             std::ranges::none_of(scaling->factors,
                                  [](const Scale& s) { return s.constant == Complex(0); });
    }
    if (const auto* fixed = std::get_if<FixedCodelet>(&operation)) {
      const FixedDag& dag = *fixed->dag;
      return dag.on_values && dag.inputs % 2 == 0 && dag.outputs.size() % 2 == 0;
    }
    const auto* codelet = std::get_if<Codelet>(&operation);
    return codelet == nullptr || (codelet->domain == Domain::Complex &&
                                  codelet->formula.linearity() != Linearity::OverReals);
  };
  return !nest.has_map() && in_pairs(nest.gather) && in_pairs(nest.scatter) &&
         std::ranges::all_of(nest.body, takes_values);
}

bool computes(const LoopNest& nest) {
  return std::ranges::any_of(nest.body, [](const Operation& operation) {
    return std::holds_alternative<Codelet>(operation) ||
           std::holds_alternative<FixedCodelet>(operation);
  });
}

double instructions_of(const Pointwise& e) {
  using enum Pointwise::Kind;
  constexpr double of_series = 30;
  const bool complex = !e.operands.empty() && e.operands[0].domain == Domain::Complex;
  const bool has_series =
      e.kind == Arg || (e.kind >= Exp && e.kind <= Sin) || (e.kind == Power && !e.whole_exponent());
  double count = e.operands.empty() ? 0 : (has_series ? of_series : 1) * (complex ? 2 : 1);
  for (const Pointwise& operand : e.operands) count += instructions_of(operand);
  return count;
}

/// The arithmetic of one iteration, taking a codelet for an FFT.
double arithmetic_of(const LoopNest& nest, const RoughCounts& counts) {
  double work = 0;
  const auto add_product = [&](bool by_real, Domain domain) {
    work += by_real ? static_cast<double>(parts_of(domain)) : counts.complex_product;
  };
  const Overloaded add{
      [&](const Codelet& codelet) {
        const auto reals = static_cast<double>(codelet.formula.cols() * parts_of(codelet.domain));
        work += counts.butterflies * reals * std::max(1.0, reproducible::log2(reals) - 1);
      },
      [&](const FixedCodelet& codelet) {
        const FixedDag& dag = *codelet.dag;
        const Size own = count_of(dag.nodes) - dag.inputs +
                         std::ranges::count_if(dag.nodes, &FixedDag::Node::rotates);
        const Size copies = count_of(nest.gather) / dag.inputs;
        work += static_cast<double>(own * copies);
      },
      [&](const PointwiseMap& map) {
        work += instructions_of(map.expression()) *
                static_cast<double>(std::ranges::count(map.present, true));
      },
      [&](const Scaling& scaling) {
        for (const Scale& factor : scaling.factors) {
          if (!factor.is_constant() || factor.constant.imag() != 0)
            add_product(factor.is_real(), scaling.domain);
        }
      },
      [&](const PointwiseProduct& product) {
        for (const std::optional<Operand>& operand : product.operands) {
          if (operand) add_product(operand->domain == Domain::Real, product.domain);
        }
      }};
  for (const Operation& operation : nest.body) std::visit(add, operation);
  return work;
}

/// The loop nest as the estimates have to see it: runs whose distance is a parameter are far apart.
LoopNest with_runs_apart(LoopNest nest) {
  for (const auto& [accesses, run] :
       {std::pair(&nest.gather, nest.gather_run), std::pair(&nest.scatter, nest.scatter_run)}) {
    for (Access& access : *accesses) {
      if (access && run > 0) *access += divide(*access, run).quotient * Caches::line_bytes;
    }
  }
  return nest;
}

/// A power of two from one block up to a whole vector.
Size widest_lanes(const Schedule& schedule, const Target& target) {
  const Size bytes = schedule.amount(Parameter::VectorBytes, target.isa->vector_bytes);
  Size lanes = target.lanes();
  while (lanes > target.block_lanes() && lanes * bytes_of(target.precision) > bytes) lanes /= 2;
  return lanes;
}

class Mapper {
 public:
  Mapper(const LoopNest& nest, Schedule schedule, const Target& target)
      : nest_(nest),
        schedule_(schedule),
        target_(target),
        counts_(target.machine->counts),
        arithmetic_(arithmetic_of(nest, counts_)) {
    for (const std::vector<Access>* side : {&nest.gather, &nest.scatter})
      accesses_ += static_cast<double>(
          std::ranges::count_if(*side, [](const Access& each) { return each.has_value(); }));
  }

  [[nodiscard]] Mapping cheapest() const {
    const Size widest = widest_lanes(schedule_, target_);
    const bool pairs = can_pair(nest_);
    Mapping best;
    for (Size width = widest; width >= 1; width /= 2) {
      if (!pairs || (width == widest && (widest == 1 || !schedule_.has(Parameter::Pairs)))) {
        try_digits(width, false, best);
      }
      if (pairs && width >= 2) try_digits(width / 2, true, best);
    }
    return best;
  }

 private:
  /// Tries each way to find `count` lanes: in one loop, or in a short loop and another.
  void try_digits(Size count, bool paired, Mapping& best) const {
    // No mapping costs less than its arithmetic and one instruction for each access.
    if ((arithmetic_ + accesses_) / (paired ? 2 : 1) / static_cast<double>(count) *
            (paired ? std::min(1.0, counts_.pairs_in_a_copy) : 1) >
        best.cost)
      return;
    const auto consider = [&](std::vector<Digit> digits) {
      const double cost = cost_of(digits, count, paired);
      if (cost < best.cost) best = {std::move(digits), paired, cost};
    };
    if (count == 1) return consider({});
    for (auto low = nest_.loops.rbegin(); low != nest_.loops.rend(); ++low) {
      if (low->extent >= count) consider({{*low, count}});
      if (low->extent >= count || !is_power_of_two(low->extent)) continue;
      for (auto high = nest_.loops.rbegin(); high != nest_.loops.rend(); ++high) {
        const Size rest = count / low->extent;
        if (high != low && high->extent >= rest) consider({{*low, low->extent}, {*high, rest}});
      }
    }
  }

  [[nodiscard]] double cost_of(const std::vector<Digit>& digits, Size count, bool paired) const {
    double cost = arithmetic_ / (paired ? 2 : 1) + access_cost(nest_.gather, digits, paired, 1) +
                  access_cost(nest_.scatter, digits, paired, 0);
    if (!digits.empty()) {
      const Digit& last = digits.back();
      cost *= static_cast<double>(round_up(last.loop.extent, last.count)) /
              static_cast<double>(last.loop.extent);
    }
    // Unless pairs were asked for, they serve where separate parts would leave many lanes idle.
    if (paired && !schedule_.has(Parameter::Pairs))
      cost *= computes(nest_) ? counts_.pairs_in_a_codelet : counts_.pairs_in_a_copy;
    return cost / static_cast<double>(count);
  }

  /// An access may reach over gaps of so many reals.
  [[nodiscard]] double access_cost(const std::vector<Access>& accesses,
                                   const std::vector<Digit>& digits, bool paired, Size gap) const {
    constexpr Size far = Size{1} << 40;  // stands for the distance between unrelated addresses
    double cost = 0;
    std::vector<Size> scattered;
    for (std::size_t i = 0; i < accesses.size(); ++i) {
      if (!accesses[i]) continue;
      const Index& index = accesses[i].value();
      cost += (paired ? 0.5 : 1) * (index.is_affine() ? 1 : counts_.indexed_access);
      if (target_.isa->gathers && !hides_any(index, digits)) {
        cost += is_contiguous(accesses, i, digits, paired) ? 0 : price_of_gathering;
        continue;
      }
      if (lies_along(index, digits) && !leaves_gaps(accesses, i, digits)) continue;

      const Size first = index.constant() + far * 64 *
                                                (index.is_affine() ? -Size{runs_backwards(index)}
                                                                   : static_cast<Size>(i / 2 + 1));
      const std::size_t begin = scattered.size();
      scattered.push_back(first);
      Size weight = 1;
      for (const Digit& digit : digits) {
        const Variable v = digit.loop.variable;
        const Size stride = index.hides(v) ? far * weight : index.stride(v);
        for (Size lane = weight; lane < weight * digit.count; ++lane) {
          scattered.push_back(scattered[begin + lane - weight] + stride);
        }
        weight *= digit.count;
      }
    }
    return cost + transfer_cost(std::move(scattered), gap);
  }

  static bool hides_any(const Index& index, const std::vector<Digit>& digits) {
    return std::ranges::any_of(digits,
                               [&](const Digit& each) { return index.hides(each.loop.variable); });
  }

  /// Whether an access, with the next one if they are a pair, is one stretch of memory.
  static bool is_contiguous(const std::vector<Access>& accesses, std::size_t i,
                            const std::vector<Digit>& digits, bool paired) {
    const Index& index = accesses[i].value();
    return digits.empty() || (index.stride(digits.front().loop.variable) == (paired ? 2 : 1) &&
                              lies_along(index, digits) && !leaves_gaps(accesses, i, digits));
  }

  /// Whether the lanes read one real, or consecutive reals or complex values in either direction.
  static bool lies_along(const Index& index, const std::vector<Digit>& digits) {
    if (digits.empty()) return true;
    Size expected = index.stride(digits.front().loop.variable);
    if (std::abs(expected) > 2) return false;
    for (const Digit& digit : digits) {
      if (index.hides(digit.loop.variable) || index.stride(digit.loop.variable) != expected)
        return false;
      expected *= digit.count;
    }
    return true;
  }

  /// Whether an access takes every other real, and no access takes those between.
  static bool leaves_gaps(const std::vector<Access>& accesses, std::size_t i,
                          const std::vector<Digit>& digits) {
    const Index& index = accesses[i].value();
    if (digits.empty() || std::abs(index.stride(digits.front().loop.variable)) != 2) return false;
    const auto is_neighbour = [&](const Access& access) {
      return access && std::abs(access->constant() - index.constant()) == 1 &&
             same_terms(*access, index);
    };
    return !((i ^ 1U) < accesses.size() && is_neighbour(accesses[i ^ 1U])) &&
           std::ranges::none_of(accesses, is_neighbour);
  }

  static bool runs_backwards(const Index& index) { return index.lowest() < index.constant(); }

  /// Each block, or part of one, that has to be moved by itself costs about one shuffle.
  [[nodiscard]] double transfer_cost(std::vector<Size> addresses, Size gap) const {
    if (!std::ranges::is_sorted(addresses)) std::ranges::sort(addresses);
    addresses.erase(std::unique(addresses.begin(), addresses.end()), addresses.end());
    double cost = 0;
    for (std::size_t first = 0, last = 0; first < addresses.size(); first = last) {
      for (++last; last < addresses.size() && addresses[last] <= addresses[last - 1] + 1 + gap;)
        ++last;
      cost += 0.25 + static_cast<double>(ceil_div(addresses[last - 1] - addresses[first] + 1,
                                                  target_.block_lanes()));
    }
    return cost;
  }

  const LoopNest& nest_;
  Schedule schedule_;
  const Target& target_;
  const RoughCounts& counts_;
  double arithmetic_;
  double accesses_ = 0;
};

/// Whether the lanes of some access take one part of consecutive interleaved values.
bool deinterleaves(const LoopNest& nest, const Mapping& mapping) {
  if (mapping.paired || mapping.digits.empty()) return false;
  const auto any = [&](const std::vector<Access>& accesses) {
    return std::ranges::any_of(accesses, [&](const Access& access) {
      return access && std::abs(access->stride(mapping.digits.front().loop.variable)) == 2;
    });
  };
  return any(nest.gather) || any(nest.scatter);
}

void map_nest(LoopNest nest, Schedule schedule, bool may_overlap, const Target& target,
              std::vector<LoopNest>& mapped) {
  const bool has_runs = nest.gather_run > 0 || nest.scatter_run > 0;
  const std::optional<LoopNest> apart =
      has_runs ? std::optional(with_runs_apart(nest)) : std::nullopt;
  const Mapping mapping = Mapper(apart ? *apart : nest, schedule, target).cheapest();
  std::optional<LoopNest> tail;
  if (!mapping.digits.empty() && !may_overlap) {
    const auto& [loop, count] = mapping.digits.back();
    if (loop.extent % count != 0) {
      std::vector<LoopNest> both =
          refine(nest, {Refinement::Kind::Cut, loop.variable, loop.extent / count * count});
      nest = std::move(both[0]);
      tail = std::move(both[1]);
    }
  }

  for (const Digit& digit : mapping.digits) {
    for (Loop& loop : nest.loops) {
      if (loop.variable == digit.loop.variable) loop.step = digit.count;
    }
  }
  nest.paired = mapping.paired;
  const std::vector<Lane> lanes = nest.lanes = lanes_of(mapping.digits);
  if (deinterleaves(apart ? *apart : nest, mapping) && !schedule.has(Parameter::Planar)) {
    const std::vector<Size> order = deinterleaved_order(count_of(lanes), target);
    for (std::size_t place = 0; place < lanes.size(); ++place)
      nest.lanes[place] = lanes[order[place]];
  }
  // Without caches, all that the order of the loops changes is how often one is entered.
  if (target.isa->microcontroller) std::ranges::stable_sort(nest.loops, {}, &Loop::trips);
  mapped.push_back(std::move(nest));
  if (tail) map_nest(std::move(*tail), schedule, false, target, mapped);
}

}  // namespace

double estimate_work(const LoopNest& nest, Schedule schedule, const Target& target) {
  if (is_idle(nest)) return 0;
  std::optional<LoopNest> tidied;
  if (nest.loops.size() > 1) tidy(tidied.emplace(nest));
  return Mapper(tidied ? *tidied : nest, schedule, target).cheapest().cost *
         static_cast<double>(nest.trips());
}

std::vector<Size> deinterleaved_order(Size width, const Target& target) {
  std::vector<Size> order(width);
  std::iota(order.begin(), order.end(), 0);
  const Size half = target.block_lanes() / 2;
  if (width <= target.block_lanes()) return order;
  // Each block takes half a block of values from the first vector, and then as many from the
  // second.
  for (Size& place : order) {
    place = place / half % 2 * (width / 2) + place / (2 * half) * half + place % half;
  }
  return order;
}

void vectorise(Program& program, const Target& target) {
  for (Stage* stage : stages_of(program.steps)) {
    // An overlapping step reads what the step before it has overwritten, if the stage is in place.
    const bool buffered = stage->schedule.has(Parameter::Overlap) ||
                          stage->schedule.has(Parameter::Buffered) ||
                          stage->schedule.has(Parameter::Registers);
    const bool overwrites =
        stage->source == stage->target ||
        (program.in_place && stage->source == Program::input && stage->target == Program::output);
    const bool may_overlap =
        !overwrites && (buffered || (stage->source == Program::input && !program.in_place) ||
                        !can_run_in_place(program, *stage));
    std::vector<LoopNest> mapped;
    for (LoopNest& nest : stage->nests)
      map_nest(std::move(nest), stage->schedule, may_overlap, target, mapped);
    stage->nests = std::move(mapped);
  }
}

}  // namespace volute
