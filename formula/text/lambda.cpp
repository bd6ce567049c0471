#include "formula/text/lambda.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "formula/error.hpp"
#include "formula/spl/constructors.hpp"

namespace volute {
namespace {

class LambdaReader {
 public:
  using Expression = syntax::Expression;
  using Kind = syntax::Kind;

  LambdaReader(const std::vector<std::string>& names, Domain domain, const ReadingContext& context)
      : names_(names), domain_(domain), context_(context) {}

  [[nodiscard]] Pointwise read(const Expression& e) const {
    return context_.at(e.offset, [&] {
      if (is_constant(e)) return pointwise_constant(read_scalar(e, context_));
      switch (e.kind) {
        case Kind::Name: return argument(e.text);
        case Kind::Call: return call(e);
        case Kind::Negation:
          return pointwise_operation(Pointwise::Kind::Negate, {read(e.operands[0])});
        case Kind::Power:
        case Kind::Product:
        case Kind::Sum: return chain(e);
        default:
          throw BadInput("this cannot stand in the expression of a Map",
                         "it may have numbers, its arguments, + - * / ^ and functions");
      }
    });
  }

 private:
  [[nodiscard]] bool is_constant(const Expression& e) const {
    const bool is_known = e.kind == Kind::Name ? std::ranges::count(names_, e.text) == 0 &&
                                                     Scalar::named(e.text).has_value()
                          : e.kind == Kind::Call ? is_scalar_function(e.text)
                                                 : true;
    return is_known && std::ranges::all_of(
                           e.operands, [&](const Expression& each) { return is_constant(each); });
  }

  [[nodiscard]] Pointwise argument(const std::string& name) const {
    const auto found = std::ranges::find(names_, name);
    if (found != names_.end()) return pointwise_argument(found - names_.begin(), domain_);
    throw BadInput(fmt::format("unknown name '{:.60}'", name),
                   fmt::format("the arguments of this Map are {}", fmt::join(names_, ", ")));
  }

  [[nodiscard]] Pointwise call(const Expression& e) const {
    const std::string name = lower_case(e.text);
    std::vector<std::string> known;
    for (const auto& [kind, own_name, count] : pointwise_functions()) {
      if (known.emplace_back(own_name) != name) continue;
      check_count(e, name + (count == 1 ? "(x)" : "(x, y)"), count, count);
      std::vector<Pointwise> operands;
      for (const Expression& operand : e.operands) operands.push_back(read(operand));
      return pointwise_operation(kind, std::move(operands));
    }
    throw BadInput(
        is_scalar_function(e.text) ? fmt::format("{:.60} is a function of constants only", e.text)
                                   : fmt::format("unknown function '{:.60}'", e.text),
        fmt::format("the functions of a Map's arguments are {}", fmt::join(known, ", ")));
  }

  [[nodiscard]] Pointwise chain(const Expression& e) const {
    using enum Pointwise::Kind;
    Pointwise total = read(e.operands.front());
    for (const Expression& next : std::span(e.operands).subspan(1)) {
      const Pointwise::Kind kind = e.kind == Kind::Power ? Power
                                   : e.kind == Kind::Sum ? (next.inverse ? Subtract : Add)
                                                         : (next.inverse ? Divide : Multiply);
      total = pointwise_operation(kind, {std::move(total), read(next)});
    }
    return total;
  }

  const std::vector<std::string>& names_;
  Domain domain_;
  const ReadingContext& context_;
};

}  // namespace

Formula read_map(Size n, const syntax::Expression& lambda, const ReadingContext& context) {
  return context.at(lambda.offset, [&] {
    if (lambda.kind != syntax::Kind::Lambda)
      throw BadInput("expected arguments, an arrow and an expression",
                     "write it as in x -> abs2(x), or (a, b) -> a * conj(b)");
    std::vector<std::string> names;
    for (const syntax::Expression& each :
         std::span(lambda.operands).first(lambda.operands.size() - 1)) {
      context.at(each.offset, [&] {
        if (std::ranges::count(names, each.text) > 0)
          throw BadInput(fmt::format("two arguments are called '{:.60}'", each.text),
                         "give each its own name");
        if (count_of(names) == max_map_arguments)
          throw BadInput(fmt::format("a Map has at most {} arguments", max_map_arguments),
                         "divide the work among several Maps");
      });
      names.push_back(each.text);
    }
    const Domain domain = lambda.text.empty() ? context.given : domain_named(lambda.text);
    Pointwise expression = LambdaReader(names, domain, context).read(lambda.operands.back());
    return pointwise_map(n, std::move(names), domain, std::move(expression));
  });
}

}  // namespace volute
