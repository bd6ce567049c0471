#include "rewrite/lanes.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <numeric>

#include "rewrite/in_place.hpp"
#include "rewrite/passes.hpp"
#include "rewrite/tidy.hpp"

namespace volute {
namespace {

// The estimates here count instructions, roughly. They only rank the mappings of one piece, or the
// ways to merge one move; the cost model judges the finished code.
constexpr double per_real_and_level = 1.5;
constexpr double per_complex_factor = 5;
constexpr double through_a_table = 1.5;
/// What whole values in a vector cost, against separate parts.
constexpr double pairs_in_a_kernel = 1.35;
constexpr double pairs_in_a_copy = 0.9;

/// `count` consecutive values of a loop's variable.
struct Digit {
  Loop loop;
  Size count;
};

struct Mapping {
  /// Least significant first. Only the last may leave a tail.
  std::vector<Digit> digits;
  bool paired = false;
  /// Estimated instructions for each iteration of the unmapped piece.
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

/// Whether the kernel can work on whole values: its matrices are complex ones on pairs of ports,
/// and no part is scaled by zero, which would let an infinity through.
bool can_pair(const Piece& piece) {
  const auto in_pairs = [](const std::vector<Port>& ports) {
    for (std::size_t i = 0; i + 1 < ports.size(); i += 2) {
      if (ports[i].has_value() != ports[i + 1].has_value()) return false;
    }
    return ports.size() % 2 == 0;
  };
  const auto takes_values = [](const Operation& operation) {
    if (const auto* scaling = std::get_if<Scaling>(&operation)) {
      return scaling->domain == Domain::Complex ||
             std::none_of(scaling->factors.begin(), scaling->factors.end(),
                          [](const Scale& s) { return s.constant == Complex(0); });
    }
    const auto& [formula, domain, name] = std::get<Multiplication>(operation);
    return domain == Domain::Complex && formula.linearity() != Linearity::OverReals;
  };
  return in_pairs(piece.gather) && in_pairs(piece.scatter) &&
         std::all_of(piece.kernel.begin(), piece.kernel.end(), takes_values);
}

bool computes(const Piece& piece) {
  return std::any_of(piece.kernel.begin(), piece.kernel.end(), [](const Operation& operation) {
    return std::holds_alternative<Multiplication>(operation);
  });
}

/// The arithmetic of one iteration, taking a kernel for an FFT.
double kernel_work(const Piece& piece) {
  double work = 0;
  for (const Operation& operation : piece.kernel) {
    if (const auto* scaling = std::get_if<Scaling>(&operation)) {
      for (const Scale& factor : scaling->factors) {
        if (factor.is_constant() && factor.constant.imag() == 0) continue;
        work +=
            factor.is_real() ? static_cast<double>(parts_of(scaling->domain)) : per_complex_factor;
      }
    } else {
      const auto& [formula, domain, name] = std::get<Multiplication>(operation);
      const auto reals = static_cast<double>(formula.cols() * parts_of(domain));
      work += per_real_and_level * reals * std::max(1.0, std::log2(reals) - 1);
    }
  }
  return work;
}

class Mapper {
 public:
  Mapper(const Piece& piece, Choices choices, const Target& target)
      : piece_(piece), choices_(choices), target_(target), arithmetic_(kernel_work(piece)) {}

  [[nodiscard]] Mapping cheapest() const {
    const Size widest = choices_.has(Choice::Narrow)
                            ? std::max(target_.lanes() / 2, target_.block_lanes())
                            : target_.lanes();
    const bool pairs = can_pair(piece_);
    Mapping best;
    for (Size width = widest; width >= 1; width /= 2) {
      if (!pairs || (width == widest && (widest == 1 || !choices_.has(Choice::Pairs)))) {
        try_digits(width, false, best);
      }
      if (pairs && width >= 2) try_digits(width / 2, true, best);
    }
    return best;
  }

 private:
  /// Tries each way to find `count` lanes: in one loop, or in a short loop and another.
  void try_digits(Size count, bool paired, Mapping& best) const {
    const auto consider = [&](std::vector<Digit> digits) {
      const double cost = cost_of(digits, count, paired);
      if (cost < best.cost) best = {std::move(digits), paired, cost};
    };
    if (count == 1) return consider({});
    for (auto low = piece_.loops.rbegin(); low != piece_.loops.rend(); ++low) {
      if (low->extent >= count) consider({{*low, count}});
      if (low->extent >= count || !is_power_of_two(low->extent)) continue;
      for (auto high = piece_.loops.rbegin(); high != piece_.loops.rend(); ++high) {
        const Size rest = count / low->extent;
        if (high != low && high->extent >= rest) consider({{*low, low->extent}, {*high, rest}});
      }
    }
  }

  [[nodiscard]] double cost_of(const std::vector<Digit>& digits, Size count, bool paired) const {
    double cost = arithmetic_ / (paired ? 2 : 1) + access_cost(piece_.gather, digits, paired, 1) +
                  access_cost(piece_.scatter, digits, paired, 0);
    if (!digits.empty()) {
      const Digit& last = digits.back();
      cost *= static_cast<double>(round_up(last.loop.extent, last.count)) /
              static_cast<double>(last.loop.extent);
    }
    // Unless pairs were asked for, they serve where separate parts would leave many lanes idle.
    if (paired && !choices_.has(Choice::Pairs))
      cost *= computes(piece_) ? pairs_in_a_kernel : pairs_in_a_copy;
    return cost / static_cast<double>(count);
  }

  /// An access may reach over gaps of so many reals.
  [[nodiscard]] double access_cost(const std::vector<Port>& ports, const std::vector<Digit>& digits,
                                   bool paired, Size gap) const {
    constexpr Size far = Size{1} << 40;  // stands for the distance between unrelated addresses
    double cost = 0;
    std::vector<Size> scattered;
    for (std::size_t i = 0; i < ports.size(); ++i) {
      if (!ports[i]) continue;
      const Index& index = ports[i].value();
      cost += (paired ? 0.5 : 1) * (index.is_affine() ? 1 : through_a_table);
      if (lies_along(index, digits) && !leaves_gaps(ports, i, digits)) continue;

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

  /// Whether a port takes every other real, and no port takes those between.
  static bool leaves_gaps(const std::vector<Port>& ports, std::size_t i,
                          const std::vector<Digit>& digits) {
    const Index& index = ports[i].value();
    if (digits.empty() || std::abs(index.stride(digits.front().loop.variable)) != 2) return false;
    const auto is_neighbour = [&](const Port& port) {
      return port && std::abs(port->constant() - index.constant()) == 1 && same_terms(*port, index);
    };
    return !((i ^ 1U) < ports.size() && is_neighbour(ports[i ^ 1U])) &&
           std::none_of(ports.begin(), ports.end(), is_neighbour);
  }

  static bool runs_backwards(const Index& index) { return index.lowest() < index.constant(); }

  /// Each block, or part of one, that has to be moved by itself costs about one shuffle.
  [[nodiscard]] double transfer_cost(std::vector<Size> addresses, Size gap) const {
    std::sort(addresses.begin(), addresses.end());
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

  const Piece& piece_;
  Choices choices_;
  const Target& target_;
  double arithmetic_;
};

/// Whether the lanes of some port take one part of consecutive interleaved values.
bool deinterleaves(const Piece& piece, const Mapping& mapping) {
  if (mapping.paired || mapping.digits.empty()) return false;
  const auto any = [&](const std::vector<Port>& ports) {
    return std::any_of(ports.begin(), ports.end(), [&](const Port& port) {
      return port && std::abs(port->stride(mapping.digits.front().loop.variable)) == 2;
    });
  };
  return any(piece.gather) || any(piece.scatter);
}

void map_piece(Piece piece, Choices choices, bool may_overlap, const Target& target,
               std::vector<Piece>& mapped) {
  const Mapping mapping = Mapper(piece, choices, target).cheapest();
  std::optional<Piece> tail;
  if (!mapping.digits.empty() && !may_overlap) {
    const auto& [loop, count] = mapping.digits.back();
    if (loop.extent % count != 0) {
      std::vector<Piece> both =
          refine(piece, {Refinement::Kind::Cut, loop.variable, loop.extent / count * count});
      piece = std::move(both[0]);
      tail = std::move(both[1]);
    }
  }

  for (const Digit& digit : mapping.digits) {
    for (Loop& loop : piece.loops) {
      if (loop.variable == digit.loop.variable) loop.step = digit.count;
    }
  }
  piece.paired = mapping.paired;
  const std::vector<Lane> lanes = piece.lanes = lanes_of(mapping.digits);
  if (deinterleaves(piece, mapping) && !choices.has(Choice::Planar)) {
    const std::vector<Size> order = deinterleaved_order(count_of(lanes), target);
    for (std::size_t place = 0; place < lanes.size(); ++place)
      piece.lanes[place] = lanes[order[place]];
  }
  mapped.push_back(std::move(piece));
  if (tail) map_piece(std::move(*tail), choices, false, target, mapped);
}

}  // namespace

double estimate_work(const Piece& piece, Choices choices, const Target& target) {
  if (is_idle(piece)) return 0;
  Piece tidied = piece;
  tidy(tidied);
  return Mapper(tidied, choices, target).cheapest().cost * static_cast<double>(piece.trips());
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

void map_to_lanes(Program& program, const Target& target) {
  for (Stage* stage : stages_of(program.steps)) {
    // An overlapping step reads what the step before it has overwritten, if the stage is in place.
    const bool buffered = stage->choices.has(Choice::Overlap) ||
                          stage->choices.has(Choice::Buffered) ||
                          stage->choices.has(Choice::Registers);
    const bool overwrites =
        stage->source == stage->target ||
        (program.in_place && stage->source == Program::input && stage->target == Program::output);
    const bool may_overlap = !overwrites && (buffered || stage->source == Program::input ||
                                             !can_run_in_place(program, *stage));
    std::vector<Piece> mapped;
    for (Piece& piece : stage->pieces)
      map_piece(std::move(piece), stage->choices, may_overlap, target, mapped);
    stage->pieces = std::move(mapped);
  }
}

}  // namespace volute
