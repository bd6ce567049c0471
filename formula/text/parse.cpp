// From the syntax tree to a formula. One grammar serves matrices and scalars, so an expression is
// read as whichever it turns out to be, and its user checks that it is the right one.
#include "formula/text/parse.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <variant>

#include "formula/error.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/run_time.hpp"
#include "formula/text/edit_distance.hpp"
#include "formula/text/lambda.hpp"
#include "formula/text/print.hpp"
#include "formula/text/syntax.hpp"
#include "formula/text/vocabulary.hpp"

namespace volute {
namespace {

using syntax::Expression;
using syntax::Kind;
using Value = std::variant<Scalar, Formula>;

Formula as_formula(const Value& value) {
  if (const auto* formula = std::get_if<Formula>(&value)) return *formula;
  throw BadInput(
      fmt::format("expected a matrix, but {:.60} is a number", std::get<Scalar>(value).text()),
      "name a matrix, such as DFT(8) or I(4); a number multiplies one, as in 2 * I(4)");
}

Scalar as_scalar(Value value) {
  if (auto* scalar = std::get_if<Scalar>(&value)) return std::move(*scalar);
  throw BadInput(
      fmt::format("expected a number, but {} is a matrix", brief(std::get<Formula>(value))),
      "matrices are combined with *, +, (x) and (+); they cannot be inverted");
}

Size as_integer(const Scalar& scalar) {
  if (const std::optional<Size> integer = scalar.as_integer()) return *integer;
  if (abs(scalar.value()) > 0x1p62) {
    throw BadInput(fmt::format("{:.60} is past the limit", scalar.text()),
                   "a formula may have at most 2^27 values on a side");
  }
  throw BadInput(fmt::format("expected an integer, but found {:.60}", scalar.text()),
                 "sizes and indices are integers, or expressions such as 2^10 and 3*256");
}

void check_sides(const Shape& shape, Size limit) {
  check_size(shape.rows, limit);
  check_size(shape.cols, limit);
}

void move_to(std::size_t offset, Expression& e) {
  e.offset = e.operator_offset = offset;
  for (Expression& operand : e.operands) move_to(offset, operand);
}

/// What a name stands for takes its place, so that errors point into the text as it was typed.
void replace_names(const ReadingContext& context, const std::map<std::string, std::string>& names,
                   Expression& e) {
  if (e.kind == Kind::Declaration) return replace_names(context, names, e.operands.back());
  if (e.kind == Kind::Lambda) return;
  // A name like a_1 has been read as a call.
  if (e.kind == Kind::Call && e.operands.size() == 1 &&
      names.contains(e.text + '_' + e.operands[0].text))
    e = {Kind::Name, e.offset,    e.text + '_' + e.operands[0].text, {}, e.operator_offset,
         e.inverse,  e.juxtaposed};
  // The first argument of a window is a word of its own.
  const bool is_window =
      e.kind == Kind::Call && lower_case(e.text) == "window" && !e.operands.empty();
  for (Expression& operand : std::span(e.operands).subspan(is_window ? 1 : 0))
    replace_names(context, names, operand);
  if (e.kind != Kind::Name) return;
  if (const auto named = names.find(e.text); named != names.end()) {
    e.kind = Kind::Call;
    e.text = "Compose";
    e.operands = {syntax::parse_expression(named->second)};
    return move_to(e.offset, e.operands.front());
  }
  std::vector<std::string> known;
  known.reserve(names.size());
  for (const auto& [name, meaning] : names) known.push_back(name);
  const std::string hint = did_you_mean(e.text, known, "");
  if (!hint.empty() && !is_word(e.text) && e.text.size() > 2)
    context.at(e.offset,
               [&] { throw BadInput(fmt::format("unknown name '{:.60}'", e.text), hint); });
}

bool has_lambda(const Expression& e) {
  return e.kind == Kind::Lambda || std::ranges::any_of(e.operands, has_lambda);
}

BadInput missing_operator() {
  return {"expected an operator or a comma",
          "only matrices multiply without a sign; the operators are * for a product, (x) for a "
          "tensor product, (+) for a direct sum and ^ for a power"};
}

class Reader {
 public:
  explicit Reader(const ReadingContext& context) : context_(context) {}

  [[nodiscard]] Formula formula(const Expression& e) const {
    return context_.at(e.offset, [&] { return as_formula(value(e)); });
  }

  [[nodiscard]] Scalar scalar(const Expression& e) const {
    return context_.at(e.offset, [&] { return as_scalar(value(e)); });
  }

  /// A scalar multiplies the matrix on its right, or ends the chain as a multiple of the identity.
  /// `last_size` is the size of that identity where the chain has no matrix.
  [[nodiscard]] Value multiplied(std::span<const Expression> operands,
                                 std::optional<Size> last_size = {}) const {
    const std::vector<std::optional<Value>> values = factors(operands);
    Chain chain{product_shape, context_.most_values};
    std::optional<Scalar> pending;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const Value& next = values[i].value();
      context_.at(i == 0 ? operands[i].offset : place_of(operands[i]), [&] {
        if (const auto* matrix = std::get_if<Formula>(&next)) {
          chain.append(pending ? scaled(*pending, *matrix) : *matrix);
          pending.reset();
        } else if (operands[i].juxtaposed &&
                   !(i + 1 < operands.size() && operands[i + 1].juxtaposed)) {
          throw missing_operator();
        } else if (operands[i].inverse) {
          pending = std::move(pending).value_or(Scalar(1)) / std::get<Scalar>(next);
        } else {
          pending = pending ? std::move(*pending) * std::get<Scalar>(next) : std::get<Scalar>(next);
        }
      });
    }
    if (!chain.operands.empty()) last_size = chain.shape.cols;
    if (!last_size) return pending.value();
    if (pending) {
      context_.at(place_of(operands.back()),
                  [&] { chain.append(scaled(*pending, identity(*last_size))); });
    }
    return product(chain.operands);
  }

  [[nodiscard]] Formula stack(spl::Stack::Kind kind, std::span<const Expression> blocks,
                              std::optional<Formula> first = {}) const {
    Chain chain{[kind](const auto&... each) { return stack_shape(kind, each...); },
                context_.most_values};
    for (const Expression& block : blocks) {
      const Formula next = first ? *std::exchange(first, std::nullopt) : formula(block);
      context_.at(place_of(block),
                  [&] { chain.append(block.inverse ? scaled(Scalar(-1), next) : next); });
    }
    return stacked(kind, chain.operands);
  }

 private:
  using Combine = std::function<Shape(const Shape&, const Shape&, const Formula&, const Formula&)>;

  /// That of the operator before it, if it has one.
  static std::size_t place_of(const Expression& operand) {
    return operand.operator_offset > 0 ? operand.operator_offset : operand.offset;
  }

  /// The operands of one operator so far. Each is checked as it comes, to blame the right place.
  struct Chain {
    Combine combine;
    Size most_values;
    std::vector<Formula> operands{};
    Shape shape{};

    void append(const Formula& next) {
      shape = operands.empty() ? next.shape() : combine(shape, next.shape(), operands.back(), next);
      check_sides(shape, most_values);
      operands.push_back(next);
    }
  };

  [[nodiscard]] Value value(const Expression& e) const {
    return context_.at(e.offset, [&]() -> Value {
      switch (e.kind) {
        case Kind::Number: return Scalar::literal(e.text);
        case Kind::Name: return constant(e.text);
        case Kind::Call: return call(e);
        case Kind::Negation: return negation(value(e.operands[0]));
        case Kind::Power: return raised(e.operands[0], e.operands[1]);
        case Kind::Tensor: return tensor(operands(e, tensor_shape));
        case Kind::DirectSum: return direct_sum(operands(e, sum_shape));
        case Kind::Product: return multiplied(e.operands);
        case Kind::Sum: return added(e);
        case Kind::Declaration:
          throw BadInput("a declaration cannot stand here", "write it as in Diag(real w[400])");
        case Kind::File:
          throw BadInput("a file cannot stand here", "write Mat(@FILE) or Diag(@FILE)");
        case Kind::Lambda:
          throw BadInput("an expression with arguments cannot stand here",
                         "write it as in Map(8, x -> abs2(x))");
        case Kind::List: break;
      }
      throw BadInput(
          "a list cannot stand here",
          "lists are the arguments of Diag, Mat, Perm and Circulant, or the sizes of a transform");
    });
  }

  static Scalar constant(const std::string& name) {
    if (std::optional<Scalar> known = Scalar::named(name)) return std::move(*known);
    throw BadInput(fmt::format("{:.60} needs arguments", name),
                   fmt::format("write {}", find_word(name).usage));
  }

  [[nodiscard]] Value call(const Expression& e) const {
    const Arguments arguments(context_, e.operands);
    const std::string name = lower_case(e.text);
    if (name == "w" || name == "\u03C9") {
      check_count(e, "w(n, k)", 2, 2);
      return Scalar::root(arguments.integer(0), arguments.integer(1));
    }
    // Conj(n) is a map and conj(z) a function. In lower case, only a complex argument tells them
    // apart; the conjugate of an integer is never worth writing.
    if (e.text != "Conj" && Scalar::function(name, Scalar(1))) {
      check_count(e, name + "(x)", 1, 1);
      const Scalar argument = arguments.scalar(0);
      if (name != "conj" || !argument.as_integer()) return Scalar::function(name, argument).value();
    }
    const Word& word = find_word(e.text);
    check_count(e, word.usage, word.least_arguments, word.most_arguments);
    Formula made = word.make(arguments);
    check_sides(made.shape(), context_.most_values);
    return made;
  }

  static Value negation(const Value& operand) {
    if (const auto* scalar = std::get_if<Scalar>(&operand)) return -*scalar;
    return scaled(Scalar(-1), std::get<Formula>(operand));
  }

  [[nodiscard]] Value raised(const Expression& base, const Expression& exponent) const {
    const Value left = value(base);
    const Scalar right = scalar(exponent);
    return context_.at(exponent.operator_offset, [&]() -> Value {
      if (const auto* number = std::get_if<Scalar>(&left)) return power(*number, right);
      return power(std::get<Formula>(left), as_integer(right));
    });
  }

  [[nodiscard]] std::vector<Formula> operands(const Expression& e, const Combine& combine) const {
    Chain chain{combine, context_.most_values};
    for (const Expression& operand : e.operands) {
      const Formula next = formula(operand);
      context_.at(operand.operator_offset, [&] { chain.append(next); });
    }
    return chain.operands;
  }

  /// A Map takes the kind of data that the factors on its right give, so those that have one are
  /// read last, and from right to left.
  [[nodiscard]] std::vector<std::optional<Value>> factors(
      std::span<const Expression> operands) const {
    std::vector<std::optional<Value>> values;
    for (const Expression& operand : operands) {
      if (operand.juxtaposed && operand.kind == Kind::Name && !is_word(operand.text) &&
          operand.text.size() == 1)
        context_.at(operand.offset, [] { throw missing_operator(); });
      values.push_back(operand.inverse       ? std::optional<Value>(scalar(operand))
                       : has_lambda(operand) ? std::nullopt
                                             : std::optional(value(operand)));
    }
    ReadingContext context = context_;
    for (Size i = count_of(operands) - 1; i >= 0; --i) {
      const Value& next =
          values[i] ? values[i].value() : values[i].emplace(Reader(context).value(operands[i]));
      if (const auto* matrix = std::get_if<Formula>(&next)) {
        context.given = matrix->output_for(matrix->input_for(context.given));
      } else if (std::get<Scalar>(next).is_complex()) {
        context.given = Domain::Complex;
      }
    }
    return values;
  }

  [[nodiscard]] Value added(const Expression& e) const {
    Value first = value(e.operands.front());
    if (const auto* matrix = std::get_if<Formula>(&first))
      return stack(spl::Stack::Kind::Sum, e.operands, *matrix);
    Scalar total = std::get<Scalar>(std::move(first));
    for (auto term = e.operands.begin() + 1; term != e.operands.end(); ++term) {
      total = term->inverse ? std::move(total) - scalar(*term) : std::move(total) + scalar(*term);
    }
    return total;
  }

  ReadingContext context_;
};

/// A name stands for one array wherever it is declared.
void check_declarations(const ReadingContext& context, const Expression& e,
                        std::vector<NamedDiagonal>& known) {
  for (Size i = 0; i < count_of(e.operands); ++i) {
    check_declarations(context, e.operands[i], known);
    if (e.operands[i].kind != Kind::Declaration) continue;
    const NamedDiagonal next = Arguments(context, e.operands).declaration(i);
    const auto earlier = std::ranges::find_if(
        known, [&](const NamedDiagonal& each) { return each.name == next.name; });
    context.at(e.operands[i].offset, [&] {
      if (earlier == known.end()) {
        known.push_back(next);
      } else if (*earlier != next) {
        throw BadInput(fmt::format("'{:.60}' is declared as {:.80} and as {:.80}", next.name,
                                   to_string(*earlier), to_string(next)),
                       "one name is one array: give the other its own name");
      }
      if (count_of(known) > max_run_time_diagonals)
        throw BadInput(
            fmt::format("the formula has more than {} run-time diagonals", max_run_time_diagonals),
            "join some: Diag(real a[4]) (+) Diag(real b[4]) can be Diag(real c[8])");
    });
  }
}

void collect_shapes(const ReadingContext& context, const Expression& e,
                    std::map<std::string, std::vector<Size>>& shapes) {
  for (const Expression& operand : e.operands) collect_shapes(context, operand, shapes);
  if (e.kind != Kind::Declaration) return;
  std::vector<Size>& shape = shapes[e.operands[0].text];
  if (shape.size() < 2) shape = Arguments(context, e.operands).list(1).all(&Arguments::size);
}

/// A Map that no factor before it gives a kind takes real values, unless only complex ones will do.
Formula read_whole(ReadingContext context, const Expression& expression) {
  const auto read = [&] {
    Formula formula = Reader(context).formula(expression);
    std::vector<NamedDiagonal> known;
    check_declarations(context, expression, known);
    return formula;
  };
  try {
    return read();
  } catch (const BadInput& for_reals) {
    if (!has_lambda(expression)) throw;
    context.given = Domain::Complex;
    try {
      return read();
    } catch (const BadInput&) {
      throw for_reals;
    }
  }
}

}  // namespace

Scalar read_scalar(const Expression& e, const ReadingContext& context) {
  return Reader(context).scalar(e);
}

bool is_scalar_function(std::string_view name) {
  return lower_case(name) == "w" || name == "\u03C9" ||
         Scalar::function(lower_case(name), Scalar(1)).has_value();
}

void check_count(const Expression& call, std::string_view usage, Size least, Size most) {
  const Size count = count_of(call.operands);
  if (count >= least && count <= most) return;
  throw BadInput(fmt::format("{} has too {} arguments", call.text, count < least ? "few" : "many"),
                 fmt::format("write {}", usage));
}

Domain domain_named(std::string_view name) {
  for (const Domain domain : {Domain::Real, Domain::Complex}) {
    if (lower_case(name) == name_of(domain)) return domain;
  }
  throw BadInput(fmt::format("'{:.60}' is not a kind of data", name),
                 "write real or complex; the precision is an option");
}

Formula Arguments::formula(Size i) const { return Reader(context_).formula(items_[i]); }

Scalar Arguments::scalar(Size i) const { return Reader(context_).scalar(items_[i]); }

Size Arguments::integer(Size i) const {
  return context_.at(items_[i].offset, [&] { return as_integer(scalar(i)); });
}

Size Arguments::size(Size i) const {
  const Size n = integer(i);
  context_.at(items_[i].offset, [&] { check_size(n, max_values); });
  return n;
}

Schedule Arguments::setting(Size i) const {
  return context_.at(items_[i].offset, [&] { return parse_setting(items_[i].text); });
}

NamedDiagonal Arguments::declaration(Size i) const {
  const Expression& e = items_[i];
  return context_.at(e.offset, [&] {
    const Domain domain = domain_named(e.text);
    // Several sizes are those of a row-major array.
    const Arguments sizes = Arguments(context_, e.operands).list(1);
    Size length = sizes.count() > 0 ? 1 : 0;
    for (const Size extent : sizes.all(&Arguments::size))
      length = checked_product(length, extent, context_.most_values);
    return NamedDiagonal{e.operands[0].text, domain, length};
  });
}

Arguments Arguments::list(Size i) const {
  return context_.at(items_[i].offset, [&] {
    if (items_[i].kind != Kind::List) {
      throw BadInput("expected a list", "write a list in square brackets, as in [1, 2, 3]");
    }
    return Arguments(context_, items_[i].operands);
  });
}

bool Arguments::has_declaration(Size i) const {
  const Expression& e = items_[i];
  return (e.kind == Kind::Product ? e.operands.back() : e).kind == Kind::Declaration;
}

Formula Arguments::run_time_diagonal(Size i) const {
  if (items_[i].kind == Kind::Declaration) return diagonal(declaration(i));
  const std::vector<Expression>& factors = items_[i].operands;
  const NamedDiagonal array = Arguments(context_, factors).declaration(count_of(factors) - 1);
  const Value through = Reader({context_.text, context_.files, array.domain})
                            .multiplied(std::span(factors).first(factors.size() - 1), array.length);
  return context_.at(factors.back().operator_offset, [&] {
    if (factors.back().inverse)
      throw BadInput("cannot divide by an array", "use a Map, as in Map(8, x -> 1/x)");
    return diagonal(std::get<Formula>(through), array);
  });
}

std::string Arguments::word(Size i) const {
  return context_.at(items_[i].offset, [&] {
    if (items_[i].kind == Kind::Name) return lower_case(items_[i].text);
    throw BadInput("expected a name", "write it as in Window(hann, 400)");
  });
}

Formula Arguments::map(Size n, Size i) const { return read_map(n, items_[i], context_); }

Formula Arguments::in_file(Size i, Formula (*read)(const std::filesystem::path&,
                                                   const std::string&)) const {
  const std::string& name = items_[i].text;
  const std::filesystem::path file = (context_.files->folder / name).lexically_normal();
  context_.files->read.insert(file);
  return context_.at(items_[i].offset, [&] {
    if (name.empty()) throw BadInput("expected the name of a file", "write it as in Mat(@mel.npy)");
    return read(file, name);
  });
}

Formula Arguments::composed() const { return as_formula(Reader(context_).multiplied(items_)); }

Formula Arguments::stack(spl::Stack::Kind kind) const {
  return Reader(context_).stack(kind, items_);
}

Formula parse_formula(std::string_view text, const std::map<std::string, std::string>& names) {
  FormulaFiles files;
  Expression expression = syntax::parse_expression(text);
  replace_names({text, &files}, names, expression);
  return read_whole({text, &files}, expression);
}

Formula parse_formula(std::string_view text, FormulaFiles& files, Size most_values) {
  return read_whole({text, &files, Domain::Real, most_values}, syntax::parse_expression(text));
}

Formula parse_formula(std::string_view text, Size most_values) {
  FormulaFiles files;
  return parse_formula(text, files, most_values);
}

std::map<std::string, std::vector<Size>> declared_shapes(std::string_view text) {
  std::map<std::string, std::vector<Size>> shapes;
  collect_shapes({text, nullptr}, syntax::parse_expression(text), shapes);
  return shapes;
}

}  // namespace volute
