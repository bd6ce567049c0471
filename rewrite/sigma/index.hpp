// Integer expressions in the variables of a loop nest.
//
// Nearly every index is a constant plus digits, each a variable times a stride. Division keeps that
// form when the extents of the digits refine the divisor. What does not fit it, such as the index
// maps of the prime-factor and Rader rules, is an opaque term that only tables ever evaluate.
#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formula/spl/formula.hpp"

namespace volute {

using Variable = int;

struct Opaque;

/// coefficient · value, where the value is a variable or an opaque expression in [0, extent).
struct Term {
  Size coefficient = 1;
  Size extent = 1;
  Variable variable = 0;
  std::shared_ptr<const Opaque> opaque;
};

class Substitution;
struct Division;

/// Copies share their terms, because the accesses of a codelet differ mostly in their constants.
class Index {
 public:
  Index(Size constant = 0) : constant_(constant) {}  // NOLINT(google-explicit-constructor)
  explicit Index(Term term);
  static Index variable(Variable variable, Size extent) {
    return Index(Term{1, extent, variable, {}});
  }

  [[nodiscard]] Size constant() const { return constant_; }
  /// Variables in ascending order, then the opaque terms.
  [[nodiscard]] std::span<const Term> terms() const {
    return terms_ ? std::span(terms_->data(), terms_->size()) : std::span<const Term>();
  }

  [[nodiscard]] bool is_constant() const { return terms().empty(); }
  [[nodiscard]] bool is_affine() const { return is_constant() || !terms().back().opaque; }
  /// Whether it takes no more than divisions by constants to evaluate.
  [[nodiscard]] bool is_arithmetic() const;
  /// Whether its constant and all its coefficients are multiples of 2.
  [[nodiscard]] bool is_even() const;
  [[nodiscard]] Size lowest() const;
  [[nodiscard]] Size highest() const;
  /// The coefficient of a variable, outside opaque terms.
  [[nodiscard]] Size stride(Variable variable) const;
  /// Whether the variable occurs inside an opaque term.
  [[nodiscard]] bool hides(Variable variable) const;
  [[nodiscard]] bool depends_on(Variable v) const { return stride(v) != 0 || hides(v); }

  /// `values` is indexed by variable.
  [[nodiscard]] Size evaluate(std::span<const Size> values) const;

  [[nodiscard]] Index substitute(const Substitution& replacement) const;

  Index& operator+=(const Index& other);
  Index& operator*=(Size factor);
  friend Index operator+(Index a, const Index& b) { return std::move(a += b); }
  friend Index operator*(Index a, Size factor) { return std::move(a *= factor); }
  friend Index operator-(Index a, const Index& b) { return std::move(a += b * -1); }
  friend Division divide(const Index& index, Size divisor);

  /// Whether the two differ by a constant.
  friend bool same_terms(const Index& a, const Index& b);
  friend bool operator==(const Index& a, const Index& b) {
    return a.constant_ == b.constant_ && same_terms(a, b);
  }

 private:
  using Terms = boost::container::small_vector<Term, 4>;

  void add(const Term& term);
  /// Terms that no other index has.
  Terms& own_terms();
  [[nodiscard]] Index with_constant(Size constant) const;

  Size constant_ = 0;
  std::shared_ptr<Terms> terms_;
};

/// Replaces each variable for which a function gives an index. It remembers what it has made of the
/// last few sums of terms, so it is for one thread.
class Substitution {
 public:
  template <std::invocable<Variable> Function>
  Substitution(Function function)  // NOLINT(google-explicit-constructor)
      : function_(std::move(function)) {}

 private:
  friend class Index;

  std::function<std::optional<Index>(Variable)> function_;
  mutable std::array<std::pair<Index, Index>, 4> latest_{};
  mutable std::size_t count_ = 0;
};

struct Opaque {
  enum class Kind {
    Quotient,   ///< argument / modulus
    Remainder,  ///< argument mod modulus
    Power,      ///< base^argument mod modulus
    Logarithm,  ///< the inverse of that for a prime modulus, and modulus − 1 for 0
    Lookup,     ///< the source of row `argument` in a listed permutation
  };

  Kind kind;
  /// Never negative.
  Index argument;
  Size modulus = 0;
  Size base = 0;
  std::optional<Formula> permutation{};
  /// All logarithms, which the first use lists and the copies share.
  std::shared_ptr<std::vector<std::int32_t>> logarithms{};

  static Opaque logarithm(Index argument, Size modulus, Size base);

  [[nodiscard]] Size apply(Size value) const;
};

/// The operation as an index, which is a constant or affine where that can be shown.
Index index_of(const Opaque& operation);

/// A change to a loop nest after which an operation on its indices is easier.
struct Refinement {
  enum class Kind {
    Split,  ///< The variable becomes two digits, the lower one of extent `at`.
    Cut,    ///< The range of the variable is cut in two before `at`.
  };

  Kind kind;
  Variable variable;
  Size at;
};

struct Division {
  Index quotient;
  Index remainder;
  /// Set if the parts are opaque, and a split would help.
  std::optional<Refinement> wish;
};

Division divide(const Index& index, Size divisor);

/// A cut that brings `index < bound` closer to being always true or always false.
std::optional<Refinement> cut_at(const Index& index, Size bound);

/// A variable's name is `i` and its number.
std::string to_string(const Index& index);

}  // namespace volute
