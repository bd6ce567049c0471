// Scalars of the formula language.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formula/number/complex.hpp"

namespace volute {

/// A number together with the expression that made it, so that printing loses nothing. It is
/// complex by spelling, not by value: `0i` is complex. Operations without a finite result throw
/// BadInput.
class Scalar {
 public:
  explicit Scalar(Size integer);

  /// Decimal digits with an optional exponent, and an optional `i` or `j` at the end.
  static Scalar literal(std::string_view text);
  /// A computed number, spelled with all of its digits.
  static Scalar of(const Complex& value, bool complex);
  static Scalar pi();
  static Scalar imaginary_unit();
  /// w(n, k) = exp(2πi·k/n).
  static Scalar root(Size n, Size k);
  /// pi, i or j, in any of their spellings; nothing for any other name.
  static std::optional<Scalar> named(std::string_view name);
  /// The functions of elementary.hpp; nothing for any other name.
  static std::optional<Scalar> function(std::string_view name, const Scalar& argument);

  [[nodiscard]] const Complex& value() const { return value_; }
  [[nodiscard]] bool is_complex() const { return complex_; }
  [[nodiscard]] std::optional<Size> as_integer() const;
  [[nodiscard]] const std::string& text() const { return text_; }
  /// Whether the text needs no parentheses anywhere.
  [[nodiscard]] bool is_atom() const { return binding_ == Binding::Atom; }
  /// The text, in parentheses if it could not stand before `*`.
  [[nodiscard]] std::string factor_text() const;

  friend Scalar operator+(Scalar a, const Scalar& b);
  friend Scalar operator-(Scalar a, const Scalar& b);
  friend Scalar operator*(Scalar a, const Scalar& b);
  friend Scalar operator/(Scalar a, const Scalar& b);
  friend Scalar operator-(const Scalar& a);
  friend Scalar power(const Scalar& base, const Scalar& exponent);
  friend Scalar conjugate(const Scalar& a);
  friend Scalar real_part(const Scalar& a);
  friend Scalar imaginary_part(const Scalar& a);

 private:
  /// How tightly the outermost operator of the text binds.
  enum class Binding { Sum, Product, Sign, Power, Atom };

  Scalar(const Complex& value, bool complex, std::string text, Binding binding);
  [[nodiscard]] std::string text_at(Binding required) const;
  /// `left sign right`, for an operator that groups to the left.
  static Scalar chain(Scalar left, std::string_view sign, const Scalar& right, Binding binding,
                      const Complex& value);

  Complex value_;
  std::string text_;
  Binding binding_;
  bool complex_;
};

}  // namespace volute
