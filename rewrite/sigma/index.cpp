#include "rewrite/sigma/index.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <utility>

namespace volute {
namespace {

bool same_value(const Term& a, const Term& b) {
  if (!a.opaque || !b.opaque) return !a.opaque && !b.opaque && a.variable == b.variable;
  if (a.opaque == b.opaque) return true;
  const Opaque &x = *a.opaque, &y = *b.opaque;
  return x.kind == y.kind && x.modulus == y.modulus && x.base == y.base &&
         x.argument == y.argument &&
         (!x.permutation || same(*x.permutation, y.permutation.value()));
}

/// Equal terms may still differ in their extents, on which a division depends.
bool are_identical(std::span<const Term> a, std::span<const Term> b) {
  return a.data() == b.data() || std::ranges::equal(a, b, [](const Term& x, const Term& y) {
           return x.coefficient == y.coefficient && x.extent == y.extent &&
                  (x.opaque == y.opaque
                       ? x.variable == y.variable
                       : x.opaque && y.opaque && same_value(x, y) &&
                             are_identical(x.opaque->argument.terms(), y.opaque->argument.terms()));
         });
}

Index opaque_index(const Opaque& operation, Size extent) {
  return Index(Term{1, extent, 0, std::make_shared<const Opaque>(operation)});
}

/// A digit that reaches across the divisor can be split where its multiples first meet it.
std::optional<Refinement> helpful_split(const Index& rest, Size divisor) {
  for (const Term& term : rest.terms()) {
    const Size period = divisor / std::gcd(term.coefficient, divisor);
    if (!term.opaque && period < term.extent && term.extent % period == 0) {
      return Refinement{Refinement::Kind::Split, term.variable, period};
    }
  }
  return std::nullopt;
}

std::vector<std::int32_t> logarithms_to(Size base, Size modulus) {
  std::vector<std::int32_t> logarithms(modulus, static_cast<std::int32_t>(modulus - 1));
  for (Size exponent = 0, power = 1; exponent < modulus - 1; ++exponent) {
    logarithms[power] = static_cast<std::int32_t>(exponent);
    power = power * base % modulus;
  }
  return logarithms;
}

std::string readable_text(const Opaque& operation) {
  const std::string argument = to_string(operation.argument);
  switch (operation.kind) {
    case Opaque::Kind::Quotient: return fmt::format("div({}, {})", argument, operation.modulus);
    case Opaque::Kind::Remainder: return fmt::format("mod({}, {})", argument, operation.modulus);
    case Opaque::Kind::Power:
      return fmt::format("mod({}^({}), {})", operation.base, argument, operation.modulus);
    case Opaque::Kind::Logarithm:
      return fmt::format("log({}, {}, {})", operation.base, argument, operation.modulus);
    case Opaque::Kind::Lookup: break;
  }
  return fmt::format("perm[{}]", argument);
}

}  // namespace

Index::Index(Term term) {
  if (term.extent > 1 && term.coefficient != 0) own_terms().push_back(std::move(term));
}

Index::Terms& Index::own_terms() {
  if (!terms_) {
    terms_ = std::make_shared<Terms>();
  } else if (terms_.use_count() > 1) {
    terms_ = std::make_shared<Terms>(*terms_);
  }
  return *terms_;
}

Index Index::with_constant(Size constant) const {
  Index other = *this;
  other.constant_ = constant;
  return other;
}

bool Index::is_arithmetic() const {
  return std::ranges::all_of(terms(), [](const Term& term) {
    return !term.opaque || ((term.opaque->kind == Opaque::Kind::Quotient ||
                             term.opaque->kind == Opaque::Kind::Remainder) &&
                            term.opaque->argument.is_arithmetic());
  });
}

bool Index::is_even() const {
  return constant_ % 2 == 0 &&
         std::ranges::all_of(terms(), [](const Term& term) { return term.coefficient % 2 == 0; });
}

Size Index::lowest() const {
  Size bound = constant_;
  for (const Term& term : terms()) bound += std::min<Size>(term.coefficient, 0) * (term.extent - 1);
  return bound;
}

Size Index::highest() const {
  Size bound = constant_;
  for (const Term& term : terms()) bound += std::max<Size>(term.coefficient, 0) * (term.extent - 1);
  return bound;
}

Size Index::stride(Variable variable) const {
  for (const Term& term : terms()) {
    if (!term.opaque && term.variable == variable) return term.coefficient;
  }
  return 0;
}

bool Index::hides(Variable variable) const {
  return std::ranges::any_of(terms(), [&](const Term& term) {
    return term.opaque && term.opaque->argument.depends_on(variable);
  });
}

Size Index::evaluate(std::span<const Size> values) const {
  Size total = constant_;
  for (const Term& term : terms()) {
    total +=
        term.coefficient * (term.opaque ? term.opaque->apply(term.opaque->argument.evaluate(values))
                                        : values[term.variable]);
  }
  return total;
}

Index Index::substitute(const Substitution& replacement) const {
  if (is_constant()) return *this;
  for (const auto& [from, to] : replacement.latest_) {
    if (are_identical(terms(), from.terms()))
      return to.with_constant(to.constant_ + constant_ - from.constant_);
  }
  Index result(constant_);
  for (const Term& term : terms()) {
    if (term.opaque) {
      Opaque operation = *term.opaque;
      operation.argument = operation.argument.substitute(replacement);
      result += index_of(operation) * term.coefficient;
    } else if (std::optional<Index> value = replacement.function_(term.variable)) {
      result += std::move(*value) * term.coefficient;
    } else {
      result.add(term);
    }
  }
  replacement.latest_.at(replacement.count_++ % replacement.latest_.size()) = {*this, result};
  return result;
}

void Index::add(const Term& term) {
  Terms& own = own_terms();
  const auto place = std::ranges::find_if(own, [&](const Term& other) {
    return term.opaque ? same_value(term, other) : other.opaque || other.variable >= term.variable;
  });
  if (place == own.end() || !same_value(term, *place)) {
    own.insert(place, term);
  } else if ((place->coefficient += term.coefficient) == 0) {
    own.erase(place);
  }
}

Index& Index::operator+=(const Index& other) {
  constant_ += other.constant_;
  if (is_constant()) {
    terms_ = other.terms_;
  } else {
    for (const Term& term : other.terms()) add(term);
  }
  return *this;
}

Index& Index::operator*=(Size factor) {
  constant_ *= factor;
  if (factor == 0) terms_.reset();
  if (factor == 1 || is_constant()) return *this;
  for (Term& term : own_terms()) term.coefficient *= factor;
  return *this;
}

bool same_terms(const Index& a, const Index& b) {
  return a.terms_ == b.terms_ ||
         std::ranges::equal(a.terms(), b.terms(), [](const Term& x, const Term& y) {
           return x.coefficient == y.coefficient && same_value(x, y);
         });
}

Opaque Opaque::logarithm(Index argument, Size modulus, Size base) {
  return {Kind::Logarithm, std::move(argument),
          modulus,         base,
          std::nullopt,    std::make_shared<std::vector<std::int32_t>>()};
}

Size Opaque::apply(Size value) const {
  switch (kind) {
    case Kind::Quotient: return value / modulus;
    case Kind::Remainder: return value % modulus;
    case Kind::Power: return power_mod(base, value, modulus);
    case Kind::Logarithm:
      if (logarithms->empty()) *logarithms = logarithms_to(base, modulus);
      return (*logarithms)[value];
    case Kind::Lookup: break;
  }
  return permutation.value().as<spl::Permutation>()->sources[value];
}

Index index_of(const Opaque& operation) {
  if (operation.argument.is_constant()) return operation.apply(operation.argument.constant());
  if (operation.kind == Opaque::Kind::Quotient) {
    return divide(operation.argument, operation.modulus).quotient;
  }
  if (operation.kind == Opaque::Kind::Remainder) {
    return divide(operation.argument, operation.modulus).remainder;
  }
  return opaque_index(operation, operation.modulus);
}

Division divide(const Index& index, Size divisor) {
  if (divisor == 1) return {index, 0, std::nullopt};
  const auto is_small = [&](const Term& term) { return std::abs(term.coefficient) < divisor; };
  const bool all_are_small = std::ranges::all_of(index.terms(), is_small);
  Index quotient, rest = all_are_small ? index : index.constant();
  for (Term term : all_are_small ? std::span<const Term>() : index.terms()) {
    const Size coefficient = term.coefficient;
    if ((term.coefficient = coefficient / divisor) != 0) quotient.own_terms().push_back(term);
    if ((term.coefficient = coefficient % divisor) != 0) rest.own_terms().push_back(term);
  }
  const Size carried = floor_div(rest.lowest(), divisor);
  quotient += carried;
  rest += -carried * divisor;
  if (rest.highest() < divisor) return {std::move(quotient), std::move(rest), std::nullopt};

  // A factor that the divisor shares with every stride stays outside. That keeps the real and
  // imaginary parts of a value visibly adjacent.
  Size unit = divisor;
  for (const Term& term : rest.terms()) unit = std::gcd(unit, term.coefficient);
  const Division units = unit > 1 ? divide(rest, unit) : Division{rest, 0, std::nullopt};
  const Size modulus = divisor / unit;
  return {quotient + opaque_index({Opaque::Kind::Quotient, units.quotient, modulus},
                                  rest.highest() / divisor + 1),
          opaque_index({Opaque::Kind::Remainder, units.quotient, modulus}, modulus) * unit +
              units.remainder,
          helpful_split(rest, divisor)};
}

std::optional<Refinement> cut_at(const Index& index, Size bound) {
  if (!index.is_affine() || index.is_constant()) return std::nullopt;
  const Term& top = *std::ranges::max_element(index.terms(), [](const Term& a, const Term& b) {
    return std::abs(a.coefficient) < std::abs(b.coefficient);
  });
  const Index rest = index - Index(top);
  // The comparison changes its answer where the highest, and where the lowest, value of the other
  // digits reaches the bound.
  for (const Size other : {rest.highest(), rest.lowest()}) {
    const Size at = top.coefficient > 0 ? ceil_div(bound - other, top.coefficient)
                                        : floor_div(other - bound, -top.coefficient) + 1;
    if (at > 0 && at < top.extent) return Refinement{Refinement::Kind::Cut, top.variable, at};
  }
  return Refinement{Refinement::Kind::Cut, top.variable, top.extent / 2};
}

std::string to_string(const Index& index) {
  std::string text;
  const auto append = [&](Size coefficient, const std::string& value) {
    text += coefficient < 0 ? (text.empty() ? "-" : " - ") : (text.empty() ? "" : " + ");
    const Size magnitude = std::abs(coefficient);
    if (value.empty() || magnitude != 1)
      text += std::to_string(magnitude) + (value.empty() ? "" : "*");
    text += value;
  };
  for (const Term& term : index.terms()) {
    append(term.coefficient,
           term.opaque ? readable_text(*term.opaque) : fmt::format("i{}", term.variable));
  }
  if (index.constant() != 0 || text.empty()) append(index.constant(), "");
  return text;
}

}  // namespace volute
