#include "formula/text/syntax.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <boost/spirit/home/x3.hpp>
#include <utility>

#include "formula/error.hpp"

namespace volute::syntax {
namespace {

namespace x3 = boost::spirit::x3;

using Iterator = const char*;

/// The state of one parse. The grammar never backtracks over an action, so the actions build the
/// tree on a stack, in postfix order.
class Builder {
 public:
  explicit Builder(std::string_view text) : text_(text) {}

  void leaf(Kind kind, Iterator first, Iterator last) {
    stack_.push_back({kind, offset(first), std::string(first, last), {}});
  }

  /// A leaf whose text is not what stands at its place.
  void spelled(Kind kind, Iterator place, std::string text) {
    stack_.push_back({kind, offset(place), std::move(text), {}});
  }

  /// Starts a call that a notation stands for.
  void open_call(const char* name, Iterator place) {
    spelled(Kind::Name, place, name);
    reopen(Kind::Call);
  }
  /// Makes the top of the stack the argument of such a call.
  void wrap_in_call(const char* name) {
    Expression call{Kind::Call, stack_.back().offset, name, {}};
    call.operands.push_back(std::move(stack_.back()));
    stack_.back() = std::move(call);
  }
  /// Gives the node that was opened last another kind.
  void retype(Kind kind) { stack_[open_.back() - 1].kind = kind; }
  void swap_last_two() { std::swap(stack_.back(), stack_.end()[-2]); }
  void make_divisor() {
    stack_.back().inverse = true;
    stack_.back().operator_offset = stack_.back().offset;
  }

  /// In the expression of a Map, `(x)` is an argument in parentheses, and a name has no sizes.
  void enter_lambda() { ++lambdas_; }
  void leave_lambda() { --lambdas_; }
  [[nodiscard]] bool is_in_lambda() const { return lambdas_ > 0; }

  /// Starts a node at a token; what is pushed until close() becomes its operands.
  void open(Kind kind, Iterator place) {
    leaf(kind, place, place);
    reopen(kind);
  }

  /// The same for the leaf on top of the stack.
  void reopen(Kind kind) {
    stack_.back().kind = kind;
    open_.push_back(stack_.size());
  }

  void close() {
    const auto first = stack_.begin() + static_cast<std::ptrdiff_t>(open_.back());
    (first - 1)->operands.assign(std::make_move_iterator(first),
                                 std::make_move_iterator(stack_.end()));
    stack_.erase(first, stack_.end());
    open_.pop_back();
  }

  /// Called at an infix operator: its left operand becomes a chain, unless `begin_chain` left one.
  void infix(Kind kind, Iterator place, bool inverse) {
    Chain& chain = chains_.back();
    if (!chain.started) {
      Expression first = std::move(stack_.back());
      stack_.back() = {kind, first.offset, {}, {}};
      stack_.back().operands.push_back(std::move(first));
    }
    chain = {true, offset(place), inverse};
  }

  void juxtapose() { chains_.back().juxtaposed = true; }
  void right_operand() {
    Expression operand = std::move(stack_.back());
    stack_.pop_back();
    operand.operator_offset = chains_.back().operator_offset;
    operand.inverse = chains_.back().inverse;
    operand.juxtaposed = chains_.back().juxtaposed;
    stack_.back().operands.push_back(std::move(operand));
  }

  void begin_chain() { chains_.emplace_back(); }
  void end_chain() { chains_.pop_back(); }

  void descend(Iterator place) {
    if (++depth_ <= max_nesting) return;
    fail(place, fmt::format("the formula is nested deeper than {}", max_nesting),
         "write factors as a chain, A * B * C, which is not nesting");
  }
  void ascend() { --depth_; }

  [[noreturn]] void fail(Iterator place, const std::string& cause, const std::string& hint) const {
    BadInput error(cause, hint);
    error.locate(text_, offset(place));
    throw BadInput(error);
  }

  [[nodiscard]] std::size_t offset(Iterator place) const {
    return static_cast<std::size_t>(place - text_.data());
  }

  Expression result() { return std::move(stack_.back()); }

 private:
  struct Chain {
    bool started = false;
    std::size_t operator_offset = 0;
    bool inverse = false;
    bool juxtaposed = false;
  };

  std::string_view text_;
  std::vector<Expression> stack_;
  std::vector<std::size_t> open_;
  std::vector<Chain> chains_;
  int depth_ = 0;
  int lambdas_ = 0;
};

// Tokens. Bytes are matched as they are, so UTF-8 needs no decoding.

const auto digit = x3::char_('0', '9');
const auto letter = x3::char_('a', 'z') | x3::char_('A', 'Z') | x3::char_('_');
const auto comment = '#' >> *~x3::char_('\n');
template <class Word>
auto command(const Word& word) {
  return x3::lexeme['\\' >> word >> !(letter - '_')];
}
/// What only sets the size of brackets or the room between symbols in LaTeX.
const auto typography =
    command(x3::lit("left") | "right" | "bigl" | "bigr" | "big" | "qquad" | "quad") |
    ('\\' >> x3::char_(",;:! ")) | '$';
const auto white_space = x3::lit(' ') | '\t' | '\n' | '\r' | '\f' | "\u00A0" | "\u2009" | "\u202F" |
                         "\u200B" | "\uFEFF" | comment;
const auto blank = white_space | typography;
const auto outside_lambdas = x3::eps[(
    [](auto& context) { x3::_pass(context) = !x3::get<Builder>(context).is_in_lambda(); })];
const auto minus = x3::lit('-') | "\u2212" | "\u2013";
const auto cross = x3::lit("\u00D7") | command(x3::lit("times"));
const auto times = x3::lit('*') | "\u00B7" | "\u22C5" | cross | command(x3::lit("cdot"));
const auto tensor_sign = x3::lit("\u2297") | command(x3::lit("otimes")) |
                         (outside_lambdas >> '(' >> (x3::lit('x') | 'X') >> ')');
const auto sum_sign = x3::lit("\u2295") | command(x3::lit("oplus")) | (x3::lit('(') >> '+' >> ')');
const auto arrow = x3::lit("->") | "\u2192" | "\u21A6" | command(x3::lit("mapsto") | "to");
const auto decimal = ((+digit >> -('.' >> *digit)) | ('.' >> +digit)) >>
                     -((x3::lit('e') | 'E') >> -(x3::lit('+') | '-') >> +digit);
const auto unit = (x3::lit('i') | 'j') >> !(letter | digit);
const auto number = x3::lexeme[decimal >> -unit];
/// `DCT-2` and `DCT-II` are single names.
const auto family = (x3::lit('D') | 'd') >> x3::char_("CScs") >> (x3::lit('T') | 't') >> minus;
const auto font = command(x3::lit("operatorname") | "mathrm" | "mathit" | "mathbf" | "text");
const auto in_font = font >> '{' >> (family | letter) >> *(letter | digit | "\\_") >> '}';
const auto name = x3::lexeme[((family | letter) >> *(letter | digit)) | in_font | "\u03C0" |
                             "\u03C9" | command(x3::lit("pi") | "omega")];
/// A name before a subscript, as in DFT_8 and DFT_{8}.
const auto stem = x3::lexeme[(((family | (letter - '_')) >> *((letter - '_') | digit)) | in_font) >>
                             &('_' >> ('{' | (+digit >> !letter)))];
/// That of a schedule parameter in a Tag.
const auto setting = x3::lexeme[name >> *x3::lit(' ') >> '=' >> *x3::lit(' ') >>
                                *(letter | digit | x3::char_("%.-"))];

/// Matches a token, and calls action(builder, first byte, last byte).
template <class Token, class Action>
auto on(const Token& token, Action action) {
  return x3::omit[x3::raw[token][([action](auto& context) {
    action(x3::get<Builder>(context), x3::_attr(context).begin(), x3::_attr(context).end());
  })]];
}

auto then(void (Builder::*action)()) {
  return on(x3::eps, [action](Builder& builder, Iterator, Iterator) { (builder.*action)(); });
}

template <class Token>
auto leaf(const Token& token, Kind kind) {
  return on(token, [kind](Builder& builder, Iterator first, Iterator last) {
    builder.leaf(kind, first, last);
  });
}

/// Without what LaTeX puts around a name.
template <class Token>
auto named(const Token& token) {
  return on(token, [](Builder& builder, Iterator first, Iterator last) {
    std::string text(first, last);
    if (text.ends_with('}'))
      text = text.substr(text.find('{') + 1, text.size() - text.find('{') - 2);
    std::erase(text, '\\');
    builder.spelled(Kind::Name, first, *first == '\\' && text == "omega" ? "w" : text);
  });
}

auto now(Kind kind) {
  return on(x3::eps, [kind](Builder& builder, Iterator, Iterator) { builder.reopen(kind); });
}

template <class Token>
auto calling(const Token& token, const char* name) {
  return on(token,
            [name](Builder& builder, Iterator at, Iterator) { builder.open_call(name, at); });
}

template <class Token>
auto opening(const Token& token, Kind kind) {
  return on(token, [kind](Builder& builder, Iterator at, Iterator) { builder.open(kind, at); });
}

template <class Token>
auto infix(const Token& token, Kind kind, bool inverse = false) {
  return on(token,
            [=](Builder& builder, Iterator at, Iterator) { builder.infix(kind, at, inverse); });
}

auto expected(const char* what, const char* hint) {
  return on(x3::eps, [=](Builder& builder, Iterator at, Iterator) {
    builder.fail(at, fmt::format("expected {}", what), hint);
  });
}

template <class Parser>
auto nested(const Parser& parser) {
  return on(x3::eps, [](Builder& builder, Iterator at, Iterator) { builder.descend(at); }) >>
         parser >> then(&Builder::ascend);
}

template <class Left, class Sign, class Right>
auto chain(const Left& left, const Sign& sign, const Right& right) {
  return left >> then(&Builder::begin_chain) >> *(sign >> right >> then(&Builder::right_operand)) >>
         then(&Builder::end_chain);
}

// The grammar, loosest operator first.

const x3::rule<class SumRule> sum;
const x3::rule<class ProductRule> product;
const x3::rule<class FactorRule> factor;
const x3::rule<class DirectSumRule> direct_sum;
const x3::rule<class TensorRule> tensor;
const x3::rule<class SignedPowerRule> signed_power;
const x3::rule<class PowerRule> power;
const x3::rule<class PrimaryRule> primary;
const x3::rule<class ItemRule> item;
const x3::rule<class LatexRule> latex;
const x3::rule<class SizedRule> sized;

template <class Self, class Plain>
auto with_sign(const Self& self, const Plain& plain) {
  return (opening(minus, Kind::Negation) >> nested(self) >> then(&Builder::close)) |
         (-x3::lit('+') >> plain);
}

auto items(char closer, const char* what) {
  return nested(*(!x3::lit(closer) >> item >>
                  (',' | &x3::lit(closer) |
                   expected(what, "separate items with commas, and close every bracket")))) >>
         closer >> then(&Builder::close);
}

const auto arguments = !(tensor_sign | sum_sign) >> '(' >> now(Kind::Call) >>
                       items(')', "',' or ')'");

/// The sizes in DFT₈ and L⁸₂ are arguments, in the order in which they stand.
template <class Digit>
auto script(const Digit& digits) {
  return on(x3::lexeme[+digits], [&digits](Builder& builder, Iterator first, Iterator last) {
    std::string plain;
    const Iterator start = first;
    for (char next = 0; x3::parse(first, last, digits, next);) plain += next;
    builder.spelled(Kind::Number, start, plain);
  });
}

x3::symbols<char> digits_spelled(const std::array<std::string_view, 10>& spellings) {
  x3::symbols<char> digits;
  for (std::size_t i = 0; i < spellings.size(); ++i)
    digits.add(std::string(spellings.at(i)), static_cast<char>('0' + i));
  return digits;
}

const auto low_digit = digits_spelled(subscript_digits),
           high_digit = digits_spelled(superscript_digits);
const auto scripts = &(low_digit | high_digit) >> now(Kind::Call) >>
                     +(script(low_digit) | script(high_digit)) >> then(&Builder::close);

const auto lacks_declaration = expected(
    "a kind, a name and a size, or arguments in parentheses",
    "a run-time diagonal is Diag(real w[n]) or Diag(complex h[n]), and a matrix is like DFT(8)");
/// What follows the kind in `real w[400]`.
const auto declaration =
    (&(name >> '[') >> now(Kind::Declaration) >> named(name) >> opening(x3::lit('['), Kind::List) >>
     items(']', "',' or ']'") >> then(&Builder::close)) |
    (&x3::lit('[') >> lacks_declaration);
const auto kind_of_data =
    x3::lexeme[(x3::no_case[x3::lit("real") | "complex"] >> !(letter | digit)) |
               (font >> "{complex}")];

const auto names = ('(' >> name % ',' >> ')') | name;
const auto lambda = ((&(kind_of_data >> names >> arrow) >> named(kind_of_data)) |
                     leaf(&(names >> arrow), Kind::Name)) >>
                    now(Kind::Lambda) >>
                    (('(' >> named(name) % ',' >> ')') | named(name)) >> x3::omit[arrow] >>
                    then(&Builder::enter_lambda) >> sum >> then(&Builder::leave_lambda) >>
                    then(&Builder::close);

/// A path ends at the closing parenthesis, unless it is in quotes.
const auto file =
    on(x3::lexeme[('@' >> (('"' >> *~x3::char_("\"\n") >> '"') | *~x3::char_(")\n"))) |
                  ("\\verb|@" >> *~x3::char_("|\n") >> '|')],
       [](Builder& builder, Iterator first, Iterator last) {
         std::string path(std::find(first, last, '@') + 1, *first == '@' ? last : last - 1);
         boost::trim(path);
         if (path.size() > 1 && path.front() == '"' && path.back() == '"')
           path = path.substr(1, path.size() - 2);
         builder.spelled(Kind::File, first, path);
       });

// The notation of the papers, as typed and in LaTeX.
const auto closing_brace = '}' | expected("an operator or '}'", "close every brace");
const auto group = '{' >> nested(sum) >> closing_brace;
const auto digits = leaf(x3::lexeme[+digit], Kind::Number);
const auto script_of_one =
    digits | group | expected("a size", "write sizes as in DFT_8, L^8_2 or L^{8}_{2}");
const auto subscripts =
    digits |
    ('{' >> ((opening(&(+digit >> cross), Kind::List) >> digits % cross >> then(&Builder::close)) |
             nested(sum % ',')) >>
     closing_brace);
const auto two_scripts = x3::lexeme[x3::char_("LT") >> &x3::char_("^_")];
const auto sized_def = outside_lambdas >>
                       ((&(two_scripts >> '^') >> named(two_scripts) >> now(Kind::Call) >> '^' >>
                         script_of_one >>
                         ('_' | expected("a subscript", "L and T have two sizes, as in L^8_2")) >>
                         script_of_one) |
                        (&(two_scripts >> '_' >> (+digit | ('{' >> +digit >> '}')) >> '^') >>
                         named(two_scripts) >> now(Kind::Call) >> '_' >> script_of_one >> '^' >>
                         script_of_one >> then(&Builder::swap_last_two)) |
                        (named(stem) >> now(Kind::Call) >> '_' >> subscripts)) >>
                       then(&Builder::close);

template <class Word>
auto environment(const Word& word) {
  return command(word) >> '{' >> (x3::lit("pmatrix") | "bmatrix") >> '}';
}
const auto matrix_end = environment(x3::lit("end"));
const auto matrix_row = !matrix_end >> opening(x3::eps, Kind::List) >> sum % '&' >>
                        then(&Builder::close);
const auto needed_group = group | expected("'{'", "give each argument of a command in braces");
const auto latex_def =
    (opening(command(x3::lit("frac") | "tfrac"), Kind::Product) >> needed_group >> needed_group >>
     then(&Builder::make_divisor) >> then(&Builder::close)) |
    (calling(command(x3::lit("sqrt")), "sqrt") >> needed_group >> then(&Builder::close)) |
    (calling(x3::lit('e') >> '^' >> '{' >> '2' >> "\\pi" >> 'i' >> "\\cdot", "w") >>
     nested(signed_power >> ('/' | expected("'/'", "a root of unity is e^{2\\pi i \\cdot k/n}")) >>
            sum) >>
     closing_brace >> then(&Builder::swap_last_two) >> then(&Builder::close)) |
    (calling(environment(x3::lit("begin")), "Mat") >> opening(x3::eps, Kind::List) >>
     nested(*(matrix_row >>
              ("\\\\" | &matrix_end |
               expected("'&', '\\\\' or the end of the matrix", "end it with \\end{pmatrix}")))) >>
     matrix_end >> then(&Builder::close) >> then(&Builder::close)) |
    (&(name >> command(x3::lit("in"))) >>
     ((&(name >> "\\in" >> "\\mathbb{R}") >> calling(x3::eps, "real")) |
      calling(x3::eps, "complex")) >>
     on(x3::eps, [](Builder& builder, Iterator, Iterator) { builder.retype(Kind::Declaration); }) >>
     named(name) >> "\\in" >>
     ((x3::lit("\\mathbb{") >> (x3::lit('R') | 'C') >> '}' >> '^') | lacks_declaration) >>
     opening(x3::eps, Kind::List) >> script_of_one >> then(&Builder::close) >>
     then(&Builder::close)) |
    group;

template <class Sign>
auto mirrored(const Sign& sign, const char* name) {
  return on('^' >> (sign | ('{' >> sign >> '}')),
            [name](Builder& builder, Iterator, Iterator) { builder.wrap_in_call(name); });
}
const auto mirror =
    mirrored(command(x3::lit("top")), "Transpose") | mirrored(x3::lit('*'), "Adjoint");

/// A product without a sign. Numbers need one, so that a list cannot lose its commas unnoticed.
const auto juxtaposition = outside_lambdas >> infix(&(letter | '(' | '{' | font |
                                                      command(x3::lit("frac") | "tfrac" | "begin")),
                                                    Kind::Product) >>
                           then(&Builder::juxtapose);

const auto item_def =
    leaf(setting, Kind::Name) | lambda | file |
    (&(kind_of_data >> name >> ')') >> x3::omit[kind_of_data >> name] >> lacks_declaration) | sum;
const auto sum_def =
    chain(product, infix(x3::lit('+'), Kind::Sum) | infix(minus, Kind::Sum, true), product);
const auto product_def = chain(
    factor, infix(times, Kind::Product) | infix(x3::lit('/'), Kind::Product, true) | juxtaposition,
    factor);
const auto factor_def = with_sign(factor, direct_sum);
const auto direct_sum_def = chain(tensor, infix(sum_sign, Kind::DirectSum), tensor);
const auto tensor_def = chain(signed_power, infix(tensor_sign, Kind::Tensor), signed_power);
const auto signed_power_def = with_sign(signed_power, power);
// The exponent takes any further `^` itself, which groups them to the right.
const auto power_def =
    chain(primary >> -mirror, infix(x3::lit('^'), Kind::Power), nested(signed_power));
const auto primary_def =
    leaf(number, Kind::Number) | sized | latex |
    (named(name) >> -(arguments | scripts | declaration)) |
    (opening(x3::lit('['), Kind::List) >> items(']', "',' or ']'")) |
    ('(' >> nested(sum) >> (')' | expected("an operator or ')'", "close every parenthesis"))) |
    expected("a matrix or a number", "a formula looks like (DFT(4) (x) I(2)) * L(8, 4)");

BOOST_SPIRIT_DEFINE(sum, product, factor, direct_sum, tensor, signed_power, power, primary, item,
                    latex, sized)

}  // namespace

Expression parse_expression(std::string_view text) {
  if (text.size() > max_text_bytes) {
    throw BadInput("the formula is longer than 16 MiB",
                   "write it with operators and transforms instead of listing its entries");
  }
  const auto whole =
      sum >> -x3::lit(';') >>
      (x3::eoi | expected("an operator or the end of the formula",
                          "the operators are * for a product, (x) for a tensor product, (+) for a "
                          "direct sum and ^ for a power"));
  Builder builder(text);
  Iterator first = text.data();
  const bool parsed =
      x3::phrase_parse(first, first + text.size(), x3::with<Builder>(builder)[whole], blank);
  ensure(parsed, "every failure of the grammar has a message");
  return builder.result();
}

std::vector<SignedNumber> parse_number_list(std::string_view text, std::size_t start) {
  std::vector<SignedNumber> numbers;
  bool negative = false;
  const auto sign =
      on(minus | '+', [&](Builder&, Iterator at, Iterator) { negative = *at != '+'; });
  const auto part = [&](const auto& token, bool continues) {
    return on(token, [&, continues](Builder& builder, Iterator first, Iterator last) {
      const bool bare_unit = *first == 'i' || *first == 'j';
      numbers.push_back({builder.offset(first), std::exchange(negative, false),
                         bare_unit ? "1i" : std::string(first, last), continues});
    });
  };
  const auto separator = white_space | x3::char_(",;[](){}\"");
  const auto imaginary = -decimal >> unit;
  const auto gap = *(x3::lit(' ') | '\t');
  // "1 + 2i" and "1+2i" are one number, but "1 +2i" is two.
  const auto joint = (&((minus | '+') >> imaginary) >> sign) |
                     (&(gap >> (minus | '+') >> ' ' >> gap >> imaginary) >> gap >> sign >> gap);
  const auto value = -sign >> (part(imaginary, false) |
                               (part(decimal, false) >> -(joint >> part(imaginary, true))));
  const auto list = *(separator | (value >> &(separator | x3::eoi))) >>
                    (x3::eoi | expected("a number", "write numbers like 3, -0.5, 1e-3 or 1+2i"));
  Builder builder(text);
  Iterator first = text.data() + start;
  x3::parse(first, text.data() + text.size(), x3::with<Builder>(builder)[list]);
  return numbers;
}

}  // namespace volute::syntax
