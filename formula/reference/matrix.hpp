// The entries of a formula's matrix, and their exact forms.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "formula/spl/formula.hpp"

namespace volute {

/// The most entries of a matrix that is printed or drawn.
constexpr Size max_shown_entries = Size{1} << 20;

struct DenseMatrix {
  /// Throws BadInput past the limit. A map that conjugates or drops parts of complex values has no
  /// complex matrix, and gives the real one on interleaved pairs.
  explicit DenseMatrix(const Formula& formula);

  Size rows;
  Size cols;
  bool on_pairs;
  /// By rows.
  std::vector<Complex> entries;

  [[nodiscard]] const Complex& at(Size row, Size col) const { return entries[row * cols + col]; }
};

/// Finds forms such as 1/√2, ω₈³ and 2cos(π/16) that give a number to more digits than a double
/// has, and else gives six digits.
class ExactForms {
 public:
  /// Roots of unity are powers of one with this order where they can be.
  explicit ExactForms(Size order) : order_(order) {}

  const std::string& text_of(const Complex& value);
  /// What ω stands for, or nothing if no text has it.
  [[nodiscard]] std::string legend() const;

 private:
  std::string find(const Complex& value);

  Size order_;
  bool has_roots_ = false;
  std::map<std::pair<Real, Real>, std::string> known_;
};

/// In aligned columns.
std::string matrix_text(const Formula& formula);

}  // namespace volute
