// The names of the formula language, and what each makes of its arguments.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formula/error.hpp"
#include "formula/spl/formula.hpp"
#include "formula/text/parse.hpp"
#include "formula/text/syntax.hpp"

namespace volute {

/// What the meaning of a part of a formula depends on.
struct ReadingContext {
  std::string_view text;
  FormulaFiles* files;
  /// The kind of data that reaches this part, which a Map takes for its arguments.
  Domain given = Domain::Real;
  Size most_values = max_values;

  /// Runs `read`, and points any error that has no place yet at the given one.
  template <class Read>
  auto at(std::size_t offset, Read read) const try {
    return read();
  } catch (BadInput& error) {
    error.locate(text, offset);
    throw;
  }
};

Scalar read_scalar(const syntax::Expression& e, const ReadingContext& context);
/// Whether it is w, or a function of one number.
bool is_scalar_function(std::string_view name);
/// Throws BadInput unless the call has so many arguments.
void check_count(const syntax::Expression& call, std::string_view usage, Size least, Size most);
/// Throws BadInput unless it is `real` or `complex`.
Domain domain_named(std::string_view name);

/// The arguments of a call, each read on demand as the type that the callee asks for. An argument
/// of another type throws BadInput at its own place.
class Arguments {
 public:
  Arguments(const ReadingContext& context, const std::vector<syntax::Expression>& items)
      : context_(context), items_(items) {}

  [[nodiscard]] Size count() const { return count_of(items_); }
  [[nodiscard]] bool is_list(Size i) const { return items_[i].kind == syntax::Kind::List; }
  [[nodiscard]] bool is_file(Size i) const { return items_[i].kind == syntax::Kind::File; }
  /// Whether it is a declaration, or a product that ends in one.
  [[nodiscard]] bool has_declaration(Size i) const;

  [[nodiscard]] Formula formula(Size i) const;
  [[nodiscard]] Scalar scalar(Size i) const;
  [[nodiscard]] Size integer(Size i) const;
  /// An integer that can be the side of a matrix.
  [[nodiscard]] Size size(Size i) const;
  [[nodiscard]] Schedule setting(Size i) const;
  [[nodiscard]] NamedDiagonal declaration(Size i) const;
  [[nodiscard]] Formula run_time_diagonal(Size i) const;
  [[nodiscard]] Arguments list(Size i) const;
  /// A name without arguments, in lower case.
  [[nodiscard]] std::string word(Size i) const;
  [[nodiscard]] Formula map(Size n, Size i) const;
  /// What `read` makes of a file's path and of its name in the formula.
  [[nodiscard]] Formula in_file(Size i, Formula (*read)(const std::filesystem::path&,
                                                        const std::string&)) const;
  /// All arguments, as the factors of a product and as the blocks of a stack.
  [[nodiscard]] Formula composed() const;
  [[nodiscard]] Formula stack(spl::Stack::Kind kind) const;

  /// All arguments, read by one of the functions above.
  template <class Value>
  [[nodiscard]] std::vector<Value> all(Value (Arguments::*read)(Size) const) const {
    std::vector<Value> values;
    for (Size i = 0; i < count(); ++i) values.push_back((this->*read)(i));
    return values;
  }

 private:
  ReadingContext context_;
  const std::vector<syntax::Expression>& items_;
};

struct Word {
  /// How it is called, such as "L(n, k)". The name is what stands before the parenthesis.
  std::string_view usage;
  Size least_arguments;
  Size most_arguments;
  Formula (*make)(const Arguments&);
};

/// The word for a name in any of its accepted spellings. Throws BadInput, with a suggestion, for an
/// unknown one.
const Word& find_word(std::string_view name);

bool is_word(std::string_view name);
/// The names of all words.
std::vector<std::string> word_names();

std::string lower_case(std::string_view text);

}  // namespace volute
