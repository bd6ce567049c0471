#include "codegen/ir/scope.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace volute::ir {
namespace {

/// Whether an int holds the exponent.
bool is_narrow(const Scale::Root& root) {
  return root.order <= narrow_limit && magnitude_of(root.a) <= narrow_limit / magnitude_of(root.b);
}

}  // namespace

Statements Scope::enter(std::span<const Loop> loops) {
  Statements definitions;
  for (std::size_t i = 0; i < loops.size(); ++i) {
    const Loop& loop = loops[i];
    const Expr value = variable(fmt::format("i{}", i), {type_}),
               trip = variable(fmt::format("n{}", i), {type_});
    bind(loop.variable, value);
    if (loop.step == 1) continue;
    trips_[loop.variable] = trip;
    definitions.push_back({Let{
        value, loop.overlaps()
                   ? select(less(trip, loop.trips() - 1), loop.step * trip, loop.extent - loop.step)
                   : loop.step * trip}});
  }
  return definitions;
}

Statements Scope::repeat(std::span<const Loop> loops, Statements body,
                         const std::optional<Range>& share) const {
  for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
    const auto [first, last] =
        share && loop->kind == LoopKind::Threads ? *share : Range(0, loop->trips());
    Statements inner = std::exchange(body, {});
    body.push_back({For{counter(*loop), first, last, std::move(inner)}});
  }
  return body;
}

Statements Scope::as_digits(const Expr& number, std::span<const Loop> digits, char letter,
                            bool wraps) {
  Statements definitions;
  Size weight = 1;
  for (const Loop& digit : digits) {
    const Expr value = variable(fmt::format("{}{}", letter, digit.variable), {type_}),
               upper = number / weight;
    weight *= digit.extent;
    definitions.push_back({Let{
        value, cast(wraps || weight < trips_of(digits) ? upper % digit.extent : upper, type_)}});
    bind(digit.variable, digit.extent > 1 ? value : 0);
  }
  return definitions;
}

Expr Scope::operator()(const Index& index) const {
  const auto value_of = [&](const Term& term) {
    if (!term.opaque)
      return term.variable < 0 ? cast(column(column_variable(term.variable)), type_)
                               : values_.at(term.variable);
    const Opaque& each = *term.opaque;
    const Expr argument = (*this)(each.argument);
    if (each.kind == Opaque::Kind::Quotient) return argument / each.modulus;
    if (each.kind == Opaque::Kind::Remainder) return argument % each.modulus;
    if (each.kind == Opaque::Kind::Power)
      return operation(Operator::PowerModulo, {ScalarType::I64},
                       {each.base, argument, each.modulus});
    return cast(values_of(each)[argument], type_);
  };
  Expr sum;
  for (const Term& term : index.terms()) {
    const Expr value = value_of(term),
               coefficient = number ? number(term.coefficient) : term.coefficient;
    sum = coefficient.is_integer() && term.coefficient < 0 ? sum - -coefficient * value
                                                           : sum + coefficient * value;
  }
  return sum + (number ? number(index.constant()) : index.constant());
}

Expr Scope::row_of(const Table& table) const {
  Expr row;
  Size stride = trips_of(table.loops) * table.row_step();
  for (const Loop& loop : table.loops) {
    // A table may have a row for each lane, of a loop that has just one trip.
    stride /= loop.trips();
    if (values_.contains(loop.variable))
      row = row + stride * (loop.step == 1 ? values_ : trips_).at(loop.variable);
  }
  return row;
}

Expr Scope::factor(const Scale& scale, ScalarType complex, Precision precision) const {
  const ScalarType part = info_of(complex).part;
  const Expr zero = literal(0, part);
  const auto make = [&](const Expr& re, const Expr& im, const Expr& re_rest, const Expr& im_rest) {
    return operation(Operator::MakeComplex, {complex},
                     complex == ScalarType::WideComplex ? std::vector{re, im, re_rest, im_rest}
                                                        : std::vector{re, im});
  };
  std::vector<Expr> factors;
  if (scale.constant != Complex(1) || scale.is_constant()) {
    const Real &re = scale.constant.real(), &im = scale.constant.imag();
    rounded(std::max(abs(re), abs(im)), precision);
    const auto rest = [&](const Real& x) {
      return literal(rounded(x - rounded(x, part), part), part);
    };
    factors.push_back(make(literal(rounded(re, part), part), literal(rounded(im, part), part),
                           rest(re), rest(im)));
  }
  for (const Scale::Root& root : scale.roots) {
    const Expr order = root.order, a = (*this)(root.a), b = (*this)(root.b);
    const Expr exponent = is_narrow(root) ? a * b : cast(a % order, ScalarType::I64) * (b % order);
    factors.push_back(operation(Operator::Root, {complex},
                                octant ? std::vector<Expr>{exponent, order, octant()}
                                       : std::vector<Expr>{exponent, order}));
  }
  for (const auto& [diagonal, index] : scale.entries) {
    const Expr entries = entries_of(diagonal), at = (*this)(index);
    factors.push_back(diagonal.linearity() == Linearity::RealMatrix
                          ? make(entries[at], zero, zero, zero)
                          : make(entries[2 * at], entries[2 * at + 1], zero, zero));
  }
  Expr product = factors.front();
  for (const Expr& each : std::span(factors).subspan(1))
    product = operation(Operator::Times, {complex}, {product, each});
  return product;
}

bool same_shape(const Index& a, const Index& b) {
  return std::ranges::equal(a.terms(), b.terms(), [](const Term& x, const Term& y) {
    if (!x.opaque || !y.opaque) return !x.opaque && !y.opaque && x.variable == y.variable;
    const Opaque &p = *x.opaque, &q = *y.opaque;
    return p.kind == q.kind && p.modulus == q.modulus && p.base == q.base &&
           same_shape(p.argument, q.argument) &&
           (!p.permutation || same(*p.permutation, q.permutation.value()));
  });
}

bool same_shape(const Scale& a, const Scale& b) {
  const auto same_root = [](const Scale::Root& x, const Scale::Root& y) {
    return x.order == y.order && same_shape(x.a, y.a) && same_shape(x.b, y.b) &&
           is_narrow(x) == is_narrow(y);
  };
  const auto same_entry = [](const Scale::Entry& x, const Scale::Entry& y) {
    return same(x.diagonal, y.diagonal) && same_shape(x.index, y.index);
  };
  return a.constant == b.constant && std::ranges::equal(a.roots, b.roots, same_root) &&
         std::ranges::equal(a.entries, b.entries, same_entry);
}

void append_numbers(const Index& index, std::vector<Size>& numbers) {
  for (const Term& term : index.terms()) {
    if (term.opaque) append_numbers(term.opaque->argument, numbers);
    numbers.push_back(term.coefficient);
  }
  numbers.push_back(index.constant());
}

void append_numbers(const Scale& scale, std::vector<Size>& numbers) {
  for (const Scale::Root& root : scale.roots) {
    append_numbers(root.a, numbers);
    append_numbers(root.b, numbers);
  }
  for (const Scale::Entry& entry : scale.entries) append_numbers(entry.index, numbers);
}

Expr part_of(const Expr& factor, Table::Cell::Part part, Precision precision) {
  const Expr value = operation(part == Table::Cell::Part::Re ? Operator::Re : Operator::Im,
                               {info_of(factor->type.scalar).part}, {factor});
  return cast(part == Table::Cell::Part::MinusIm ? -value : value, precision);
}

Size magnitude_of(const Index& index) {
  Size largest = std::max({index.highest(), -index.lowest(), Size{1}});
  for (const Term& term : index.terms()) {
    if (term.opaque) largest = std::max(largest, magnitude_of(term.opaque->argument));
  }
  return largest;
}

}  // namespace volute::ir
