#include "rewrite/lower/merge.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "formula/spl/constructors.hpp"
#include "rewrite/lower/maps.hpp"
#include "rewrite/lower/trace.hpp"

namespace volute {
namespace {

/// Each loop nest is a copy of the codelet's code, so cutting one into more than this is not worth
/// a pass. It leaves room for a stencil, which needs a loop nest for each tap.
constexpr Size most_nests = 20;

/// Follows one index through whatever is merged.
using Trace = std::function<Origin(Tracer&, const Index&)>;

/// The scale factors of single accesses as an operation. Nothing if a complex factor belongs to a
/// value whose parts are not a pair of accesses.
std::optional<Scaling> scaling_of(const std::vector<Access>& accesses, std::vector<Scale> scales) {
  Scaling pairs{{}, Domain::Complex};
  for (std::size_t i = 0; i + 1 < scales.size() && scales[i] == scales[i + 1]; i += 2) {
    if (!scales[i].is_real() && !are_parts_of_one_value(accesses[i], accesses[i + 1])) break;
    pairs.factors.push_back(scales[i]);
  }
  if (2 * pairs.factors.size() == scales.size()) return pairs;
  if (!std::ranges::all_of(scales, [](const Scale& s) { return s.is_real(); })) {
    return std::nullopt;
  }
  return Scaling{std::move(scales), Domain::Real};
}

/// Traces one side of a loop nest through the index map, and refines the nest while that helps.
bool merge_nest(const LoopNest& nest, Side side, const Trace& trace,
                std::vector<LoopNest>& merged) {
  std::vector<LoopNest> pending(1, nest);
  for (Size nests = 1; !pending.empty();) {
    LoopNest next = std::move(pending.back());
    pending.pop_back();
    std::vector<Access>& accesses = side == Side::Gather ? next.gather : next.scatter;

    Tracer tracer;
    std::vector<Access> sources;
    std::vector<Scale> scales;
    sources.reserve(accesses.size());
    scales.reserve(accesses.size());
    for (auto access = accesses.begin(); access != accesses.end() && !tracer.wish(); ++access) {
      Origin origin = *access ? trace(tracer, **access) : Origin{};
      sources.push_back(std::move(origin.source));
      scales.push_back(std::move(origin.scale));
    }
    if (const std::optional<Refinement>& wish = tracer.wish()) {
      std::vector<LoopNest> finer = refine(next, *wish);
      nests += count_of(finer) - 1;
      if (nests > most_nests) return false;
      pending.insert(pending.end(), std::make_move_iterator(finer.rbegin()),
                     std::make_move_iterator(finer.rend()));
      continue;
    }

    std::optional<Scaling> scaling = scaling_of(accesses, std::move(scales));
    if (tracer.failed() || !scaling) return false;
    attach(next.body, side, std::move(*scaling));
    accesses = std::move(sources);
    if (std::ranges::any_of(next.scatter,
                            [](const Access& access) { return access.has_value(); })) {
      merged.push_back(std::move(next));
    }
  }
  return true;
}

/// Moves the program's input or output to the far side of what is traced, where it is this buffer.
bool merge(Program& program, Side side, const Trace& trace, const Buffer& beyond) {
  std::vector<std::pair<Stage*, std::vector<LoopNest>>> changes;
  for (Stage* stage : stages_at(program, side)) {
    changes.emplace_back(stage, std::vector<LoopNest>{});
    for (const LoopNest& nest : stage->nests) {
      if (!merge_nest(nest, side, trace, changes.back().second)) return false;
    }
  }
  for (auto& [stage, nests] : changes) stage->nests = std::move(nests);
  program.buffers[side == Side::Gather ? Program::input : Program::output] = beyond;
  return true;
}

bool merge(Program& program, Side side, const Factor& map) {
  const auto trace = [&](Tracer& tracer, const Index& index) { return tracer.trace(map, index); };
  return merge(program, side, trace, {map.left * map.block_in(map.formula), map.domain});
}

/// Gives each access a twin, so far from it. Twins are added up on the way in, and get the same
/// value on the way out.
void add_twins(LoopNest& nest, Side side, Size distance) {
  std::vector<Access>& accesses = side == Side::Gather ? nest.gather : nest.scatter;
  const Size count = count_of(accesses);
  for (Size i = 0; i < count; ++i)
    accesses.push_back(accesses[i] ? Access(*accesses[i] + distance) : Access());
  const Domain domain = count % 2 == 0 ? Domain::Complex : Domain::Real;
  const Formula sum = tensor(ones(1, 2), identity(count / parts_of(domain)));
  if (side == Side::Gather) {
    nest.body.insert(nest.body.begin(), Codelet{sum, domain});
  } else {
    nest.body.emplace_back(Codelet{adjoint(sum), domain});
  }
}

/// Merges Ones(1, 2) on the side of the input, or its transpose on that of the output.
bool merge_sum(Program& program, Side side, Factor map) {
  if (!has_short_bodies(program, side, 2)) return false;
  map.formula = take(1, 2);
  if (!merge(program, side, map)) return false;
  for (Stage* stage : stages_at(program, side)) {
    for (LoopNest& nest : stage->nests) add_twins(nest, side, map.block_out(map.formula));
  }
  return true;
}

/// The digits of an index into a batch, the lowest first, with those joined that follow one
/// another.
std::vector<Dimension> digits_of(const ArrayMap& map, std::size_t interleaved_loops) {
  std::vector<Dimension> all{{parts_of(map.domain), map.split ? map.length : 1}};
  all.insert(all.end(), map.loops.rbegin(), map.loops.rend());
  all.insert(all.begin() + 1 + static_cast<Size>(interleaved_loops), map.axes.rbegin(),
             map.axes.rend());
  std::vector<Dimension> digits;
  for (const Dimension& digit : all) {
    if (digit.extent == 1) continue;
    if (!digits.empty() && (map.run() == 0 || digit.stride != map.run()) &&
        digit.stride == digits.back().extent * digits.back().stride) {
      digits.back().extent *= digit.extent;
    } else {
      digits.push_back(digit);
    }
  }
  if (digits.empty()) digits.push_back({1, 1});
  return digits;
}

/// `inner` is the number of transforms that are interleaved with the values.
Index place_among_inputs(Tracer& tracer, const ArrayMap& map, Size inner, bool fixed_part,
                         const Index& index) {
  const Size parts = parts_of(map.domain);
  const Division transform = tracer.split(index, map.reals() * inner);
  Size array = 0, first = 0;
  for (; array + map.halves() < map.arrays() &&
         !tracer.below(transform.remainder, first + map.of_array(array).reals() * inner);
       array += map.halves())
    first += map.of_array(array).reals() * inner;
  if (tracer.failed()) return 0;
  const Size distance = map.of_array(array).distance();
  std::vector<Dimension> digits{
      {parts, map.split ? map.length : 1}, {inner, distance}, {1, map.stride()}};
  if (inner == 1 && !fixed_part && map.stride() == parts) digits = {{1, 1}};
  return tracer.place_of(digits, fixed_part, transform.remainder - first) +
         transform.quotient * distance + array * map.length;
}

}  // namespace

bool are_parts_of_one_value(const Access& re, const Access& im) {
  return re && im && *re + 1 == *im && divide(*re, 2).remainder == 0;
}

std::vector<Stage*> stages_at(Program& program, Side side) {
  std::vector<Stage*> stages = stages_of(program.steps);
  std::erase_if(stages, [&](const Stage* stage) {
    return side == Side::Gather ? stage->source != Program::input
                                : stage->target != Program::output;
  });
  return stages;
}

bool has_short_bodies(Program& program, Side side, Size copies) {
  constexpr Size most_accesses = 256;
  const auto is_short = [&](const LoopNest& nest) {
    return copies * (count_of(nest.gather) + count_of(nest.scatter)) <= most_accesses;
  };
  return std::ranges::all_of(stages_at(program, side), [&](const Stage* stage) {
    return std::ranges::all_of(stage->nests, is_short);
  });
}

void attach(std::vector<Operation>& body, Side side, Scaling scaling) {
  if (std::ranges::all_of(scaling.factors, [](const Scale& s) { return s.is_one(); })) {
    return;
  }
  Scaling* neighbour = nullptr;
  if (!body.empty())
    neighbour = std::get_if<Scaling>(side == Side::Gather ? &body.front() : &body.back());
  const auto merges = [side](const Scale& added, const Scale& present) {
    return side == Side::Gather ? may_merge(added, present) : may_merge(present, added);
  };
  if (neighbour != nullptr && neighbour->domain == scaling.domain &&
      std::equal(scaling.factors.begin(), scaling.factors.end(), neighbour->factors.begin(),
                 merges)) {
    for (std::size_t i = 0; i < scaling.factors.size(); ++i)
      neighbour->factors[i] *= scaling.factors[i];
  } else {
    body.insert(side == Side::Gather ? body.begin() : body.end(), std::move(scaling));
  }
}

bool merge_arrays(Program& program, Side side, const ArrayMap& map, std::size_t interleaved_loops) {
  const std::vector<Dimension> digits = digits_of(map, interleaved_loops);
  // The part picks the pointer, or stays outside the product with the stride.
  const bool fixed_part = map.domain == Domain::Complex && (map.split || map.run() > 0);
  const auto trace = [&](Tracer& tracer, const Index& index) {
    if (!map.inputs.empty())
      return Origin{place_among_inputs(tracer, map, interleaved_loops > 0 ? map.transforms() : 1,
                                       fixed_part, index)};
    return Origin{map.origin + tracer.place_of(digits, fixed_part, index)};
  };
  if (!merge(program, side, trace,
             {.length = map.arrays() * map.length, .domain = map.domain, .map = map}))
    return false;
  for (Stage* stage : stages_at(program, side)) {
    for (LoopNest& nest : stage->nests)
      (side == Side::Gather ? nest.gather_run : nest.scatter_run) = map.run();
  }
  return true;
}

bool merge_before(Program& program, const Factor& map) {
  if (map.formula.is<spl::Map>()) return merge_pointwise(program, Side::Gather, map);
  return is_sum_of_two(map.formula) ? merge_sum(program, Side::Gather, map)
                                    : merge(program, Side::Gather, map);
}

bool merge_after(Program& program, const Factor& map) {
  if (map.formula.is<spl::Map>()) return merge_pointwise(program, Side::Scatter, map);
  if (map.formula.is<spl::Ones>() && is_sum_of_two(adjoint(map.formula)))
    return merge_sum(program, Side::Scatter, map);
  const std::optional<Factor> back = reversed(map);
  return back && merge(program, Side::Scatter, *back);
}

}  // namespace volute
