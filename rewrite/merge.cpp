#include "rewrite/merge.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "formula/constructors.hpp"
#include "rewrite/trace.hpp"

namespace volute {
namespace {

/// Each piece is a copy of the kernel's code, so cutting one into more than this is not worth a
/// pass. It leaves room for a stencil, which needs a piece for each tap.
constexpr Size most_pieces = 20;

/// Follows one index through whatever is merged.
using Trace = std::function<Origin(Tracer&, const Index&)>;

bool are_parts_of_one_value(const Port& re, const Port& im) {
  return re && im && *re + 1 == *im && divide(*re, 2).remainder == 0;
}

/// The scale factors of single ports as an operation. Nothing if a complex factor belongs to a
/// value whose parts are not a pair of ports.
std::optional<Scaling> scaling_of(const std::vector<Port>& ports, std::vector<Scale> scales) {
  Scaling pairs{{}, Domain::Complex};
  for (std::size_t i = 0; i + 1 < scales.size() && scales[i] == scales[i + 1]; i += 2) {
    if (!scales[i].is_real() && !are_parts_of_one_value(ports[i], ports[i + 1])) break;
    pairs.factors.push_back(scales[i]);
  }
  if (2 * pairs.factors.size() == scales.size()) return pairs;
  if (!std::all_of(scales.begin(), scales.end(), [](const Scale& s) { return s.is_real(); })) {
    return std::nullopt;
  }
  return Scaling{std::move(scales), Domain::Real};
}

/// Traces one side of a piece through the move, refining the piece for as long as that helps.
bool merge_piece(const Piece& piece, Side side, const Trace& trace, std::vector<Piece>& merged) {
  std::vector<Piece> pending{piece};
  for (Size pieces = 1; !pending.empty();) {
    Piece next = std::move(pending.back());
    pending.pop_back();
    std::vector<Port>& ports = side == Side::Gather ? next.gather : next.scatter;

    Tracer tracer;
    std::vector<Port> sources;
    std::vector<Scale> scales;
    for (auto port = ports.begin(); port != ports.end() && !tracer.wish(); ++port) {
      Origin origin = *port ? trace(tracer, **port) : Origin{};
      sources.push_back(std::move(origin.source));
      scales.push_back(std::move(origin.scale));
    }
    if (const std::optional<Refinement>& wish = tracer.wish()) {
      std::vector<Piece> finer = refine(next, *wish);
      pieces += count_of(finer) - 1;
      if (pieces > most_pieces) return false;
      pending.insert(pending.end(), std::make_move_iterator(finer.rbegin()),
                     std::make_move_iterator(finer.rend()));
      continue;
    }

    std::optional<Scaling> scaling = scaling_of(ports, std::move(scales));
    if (tracer.failed() || !scaling) return false;
    attach(next.kernel, side, std::move(*scaling));
    ports = std::move(sources);
    if (std::any_of(next.scatter.begin(), next.scatter.end(),
                    [](const Port& port) { return port.has_value(); })) {
      merged.push_back(std::move(next));
    }
  }
  return true;
}

/// The stages that read the input, or those that write the output.
std::vector<Stage*> stages_at(Program& program, Side side) {
  std::vector<Stage*> stages = stages_of(program.steps);
  std::erase_if(stages, [&](const Stage* stage) {
    return side == Side::Gather ? stage->source != Program::input
                                : stage->target != Program::output;
  });
  return stages;
}

/// Moves the program's input or output to the far side of what is traced, where it is this vector.
bool merge(Program& program, Side side, const Trace& trace, const Vector& beyond) {
  std::vector<std::pair<Stage*, std::vector<Piece>>> changes;
  for (Stage* stage : stages_at(program, side)) {
    changes.emplace_back(stage, std::vector<Piece>{});
    for (const Piece& piece : stage->pieces) {
      if (!merge_piece(piece, side, trace, changes.back().second)) return false;
    }
  }
  for (auto& [stage, pieces] : changes) stage->pieces = std::move(pieces);
  program.vectors[side == Side::Gather ? Program::input : Program::output] = beyond;
  return true;
}

bool merge(Program& program, Side side, const Factor& move) {
  const auto trace = [&](Tracer& tracer, const Index& index) { return tracer.trace(move, index); };
  return merge(program, side, trace, {move.left * move.block_in(move.formula), move.domain});
}

/// Gives each port a twin, so far from it. Twins are added up on the way in, and get the same value
/// on the way out.
void add_twins(Piece& piece, Side side, Size distance) {
  std::vector<Port>& ports = side == Side::Gather ? piece.gather : piece.scatter;
  const Size count = count_of(ports);
  for (Size i = 0; i < count; ++i) ports.push_back(ports[i] ? Port(*ports[i] + distance) : Port());
  const Domain domain = count % 2 == 0 ? Domain::Complex : Domain::Real;
  const Formula sum = tensor(ones(1, 2), identity(count / parts_of(domain)));
  if (side == Side::Gather) {
    piece.kernel.insert(piece.kernel.begin(), Multiplication{sum, domain});
  } else {
    piece.kernel.emplace_back(Multiplication{adjoint(sum), domain});
  }
}

/// Merges Ones(1, 2) on the side of the input, or its transpose on that of the output.
bool merge_sum(Program& program, Side side, Factor move) {
  constexpr Size most_ports = 128;
  for (const Stage* stage : stages_at(program, side)) {
    const auto is_large = [](const Piece& piece) {
      return count_of(piece.gather) + count_of(piece.scatter) > most_ports;
    };
    if (std::any_of(stage->pieces.begin(), stage->pieces.end(), is_large)) return false;
  }
  move.formula = take(1, 2);
  if (!merge(program, side, move)) return false;
  for (Stage* stage : stages_at(program, side)) {
    for (Piece& piece : stage->pieces) add_twins(piece, side, move.block_out(move.formula));
  }
  return true;
}

/// The digits of an index into a batch, the lowest first, with those joined that follow one
/// another.
std::vector<Dimension> digits_of(const ArrayMap& map, bool interleaved_batch) {
  std::vector<Dimension> all{
      {parts_of(map.domain), map.split ? map.length : 1}, map.columns, map.rows};
  all.insert(interleaved_batch ? all.begin() + 1 : all.end(), map.batch);
  std::vector<Dimension> digits;
  for (const Dimension& digit : all) {
    if (digit.extent == 1) continue;
    if (!digits.empty() && digit.stride == digits.back().extent * digits.back().stride) {
      digits.back().extent *= digit.extent;
    } else {
      digits.push_back(digit);
    }
  }
  if (digits.empty()) digits.push_back({1, 1});
  return digits;
}

}  // namespace

void attach(std::vector<Operation>& kernel, Side side, Scaling scaling) {
  if (std::all_of(scaling.factors.begin(), scaling.factors.end(),
                  [](const Scale& s) { return s.is_one(); })) {
    return;
  }
  Scaling* neighbour = nullptr;
  if (!kernel.empty())
    neighbour = std::get_if<Scaling>(side == Side::Gather ? &kernel.front() : &kernel.back());
  const auto merges = [side](const Scale& added, const Scale& present) {
    return side == Side::Gather ? may_merge(added, present) : may_merge(present, added);
  };
  if (neighbour != nullptr && neighbour->domain == scaling.domain &&
      std::equal(scaling.factors.begin(), scaling.factors.end(), neighbour->factors.begin(),
                 merges)) {
    for (std::size_t i = 0; i < scaling.factors.size(); ++i)
      neighbour->factors[i] *= scaling.factors[i];
  } else {
    kernel.insert(side == Side::Gather ? kernel.begin() : kernel.end(), std::move(scaling));
  }
}

bool merge_arrays(Program& program, Side side, const ArrayMap& map, bool interleaved_batch) {
  const std::vector<Dimension> digits = digits_of(map, interleaved_batch);
  // The part picks the pointer, or stays outside the product with the stride.
  const bool fixed_part = map.domain == Domain::Complex && (map.split || map.variable_stride);
  const auto trace = [&](Tracer& tracer, const Index& index) {
    return tracer.trace(digits, fixed_part, index);
  };
  return merge(program, side, trace,
               {.length = map.arrays() * map.length, .domain = map.domain, .map = map});
}

bool merge_before(Program& program, const Factor& move) {
  return is_sum_of_two(move.formula) ? merge_sum(program, Side::Gather, move)
                                     : merge(program, Side::Gather, move);
}

bool merge_after(Program& program, const Factor& move) {
  if (move.formula.is<spl::Ones>() && is_sum_of_two(adjoint(move.formula)))
    return merge_sum(program, Side::Scatter, move);
  const std::optional<Factor> back = reversed(move);
  return back && merge(program, Side::Scatter, *back);
}

}  // namespace volute
