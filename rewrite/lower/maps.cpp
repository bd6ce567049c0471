#include "rewrite/lower/maps.hpp"

#include <algorithm>

#include "formula/spl/constructors.hpp"

namespace volute {
namespace {

/// Each reduction of an angle is some 150 instructions, beside which a pass costs little.
constexpr Size most_merged_angles = 16;

Size angles_in(const Pointwise& e) {
  using enum Pointwise::Kind;
  const bool is_exponential = e.kind == Exp || (e.kind == Power && !e.whole_exponent());
  Size count =
      e.kind == Cos || e.kind == Sin || (is_exponential && e.domain == Domain::Complex) ? 1 : 0;
  for (const Pointwise& operand : e.operands) count += angles_in(operand);
  return count;
}

/// The values of which the accesses are the parts. Nothing if a value has its parts apart.
std::optional<std::vector<Access>> values_of(const std::vector<Access>& accesses, Domain domain) {
  if (domain == Domain::Real) return accesses;
  if (accesses.size() % 2 != 0) return std::nullopt;
  std::vector<Access> values;
  for (std::size_t i = 0; i < accesses.size(); i += 2) {
    const Access &re = accesses[i], &im = accesses[i + 1];
    if ((re || im) && !are_parts_of_one_value(re, im)) return std::nullopt;
    values.push_back(re ? Access(divide(*re, 2).quotient) : Access());
  }
  return values;
}

/// Each of the values with all of its parts, so many times and so many reals apart.
std::vector<Access> parts_of_values(const std::vector<Access>& values, Domain domain,
                                    Size times = 1, Size distance = 0) {
  std::vector<Access> accesses;
  for (const Access& value : values) {
    for (Size i = 0; i < times * parts_of(domain); ++i)
      accesses.push_back(value ? Access(*value * parts_of(domain) + i % parts_of(domain) +
                                        i / parts_of(domain) * distance)
                               : Access());
  }
  return accesses;
}

/// Puts the Map at one end of every body on a side, as if it had one argument.
bool attach_pointwise(Program& program, Side side, const Factor& map) {
  const bool before = side == Side::Gather;
  const Domain near = before ? map.output_domain() : map.domain,
               far = before ? map.domain : map.output_domain();
  Size copies = 0;
  for (Stage* stage : stages_at(program, side)) {
    for (LoopNest& nest : stage->nests) {
      std::vector<Access>& accesses = before ? nest.gather : nest.scatter;
      const std::optional<std::vector<Access>> values = values_of(accesses, near);
      if (!values) return false;
      PointwiseMap operation{map.formula, {}};
      for (const Access& value : *values) operation.present.push_back(value.has_value());
      copies += std::ranges::count(operation.present, true);
      nest.body.emplace(before ? nest.body.begin() : nest.body.end(), std::move(operation));
      accesses = parts_of_values(*values, far);
    }
  }
  if (copies > 1 && copies * angles_in(map.formula.as<spl::Map>()->expression) > most_merged_angles)
    return false;
  program.buffers[before ? Program::input : Program::output] = {
      map.left * map.formula.rows() * map.right * parts_of(far), far};
  return true;
}

/// Traces the gathers to the first argument, and gives each value those of the others.
bool add_arguments(Program& program, const Factor& map, Size arguments) {
  const Size row = map.formula.rows() * map.right;
  if (!has_short_bodies(program, Side::Gather, arguments) ||
      !merge_before(program, {Factor::Kind::IndexMap, take(1, arguments), map.left, row, map.domain,
                              map.schedule}))
    return false;
  for (Stage* stage : stages_at(program, Side::Gather)) {
    for (LoopNest& nest : stage->nests) {
      const std::optional<std::vector<Access>> values = values_of(nest.gather, map.domain);
      if (!values) return false;
      nest.gather = parts_of_values(*values, map.domain, arguments, row * parts_of(map.domain));
    }
  }
  return true;
}

}  // namespace

bool merge_pointwise(Program& program, Side side, const Factor& map) {
  const Size arguments = map.formula.cols() / map.formula.rows();
  if (arguments > 1 && side == Side::Scatter) return false;
  Program merged = program;
  if (!attach_pointwise(merged, side, map) ||
      (arguments > 1 && !add_arguments(merged, map, arguments)))
    return false;
  program = std::move(merged);
  return true;
}

}  // namespace volute
