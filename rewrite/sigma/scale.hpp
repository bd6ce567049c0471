// Symbolic scale factors: what a diagonal leaves behind when it merges into a stage.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rewrite/sigma/index.hpp"

namespace volute {

/// A product of a constant, roots of unity and entries of diagonals.
// NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector allocates nothing.
struct Scale {
  /// exp(2πi·a·b/order).
  struct Root {
    Size order;
    Index a;
    Index b;
    friend bool operator==(const Root&, const Root&) = default;
  };

  /// An entry of a Diag, which may be one for run time, or of RowSums.
  struct Entry {
    Formula diagonal;
    Index index;
    friend bool operator==(const Entry& x, const Entry& y) {
      return same(x.diagonal, y.diagonal) && x.index == y.index;
    }
  };

  Complex constant = 1;
  boost::container::small_vector<Root, 1> roots{};
  std::vector<Entry> entries{};

  [[nodiscard]] bool is_constant() const { return roots.empty() && entries.empty(); }
  [[nodiscard]] bool is_one() const { return is_constant() && constant == Complex(1); }
  [[nodiscard]] bool is_real() const;
  [[nodiscard]] bool depends_on(Variable variable) const;

  [[nodiscard]] Complex evaluate(std::span<const Size> values) const;
  [[nodiscard]] Scale substitute(const Substitution& replacement) const;

  /// Removes the entry that is given at run time, so that the rest can go into a table. There is at
  /// most one.
  std::optional<Entry> take_run_time_entry();

  /// These fold a factor into the constant if its indices are constant.
  Scale& operator*=(Root root);
  Scale& operator*=(Entry entry);
  Scale& operator*=(const Scale& other);

  friend bool operator==(const Scale&, const Scale&) = default;
};

/// Whether two factors that apply in this order may become one; see formula/number/magnitudes.hpp.
bool may_merge(const Scale& first, const Scale& second);

/// Whether a diagonal is so costly to evaluate that it is never done for single entries.
bool is_computed_whole(const Formula& diagonal);

std::string to_string(const Scale& scale);

}  // namespace volute
