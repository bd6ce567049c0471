#include "rewrite/sigma/scale.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "formula/spl/analysis/entries.hpp"
#include "formula/text/number_list.hpp"
#include "formula/text/print.hpp"

namespace volute {

bool Scale::is_real() const {
  return constant.imag() == 0 && roots.empty() &&
         std::ranges::all_of(entries, [](const Entry& entry) {
           return entry.diagonal.linearity() == Linearity::RealMatrix;
         });
}

bool Scale::depends_on(Variable variable) const {
  return std::ranges::any_of(roots,
                             [&](const Root& root) {
                               return root.a.depends_on(variable) || root.b.depends_on(variable);
                             }) ||
         std::ranges::any_of(entries,
                             [&](const Entry& entry) { return entry.index.depends_on(variable); });
}

Complex Scale::evaluate(std::span<const Size> values) const {
  Complex value = constant;
  for (const Root& root : roots) {
    const Size exponent =
        multiply_mod(root.a.evaluate(values), root.b.evaluate(values), root.order);
    value *= root_of_unity(root.order, exponent);
  }
  for (const Entry& entry : entries) {
    value *= diagonal_entry(entry.diagonal, entry.index.evaluate(values));
  }
  return value;
}

Scale Scale::substitute(const Substitution& replacement) const {
  Scale result{constant};
  for (const Root& root : roots) {
    result *= Root{root.order, root.a.substitute(replacement), root.b.substitute(replacement)};
  }
  for (const Entry& entry : entries)
    result *= Entry{entry.diagonal, entry.index.substitute(replacement)};
  return result;
}

std::optional<Scale::Entry> Scale::take_run_time_entry() {
  const auto found = std::ranges::find_if(
      entries, [](const Entry& entry) { return !entry.diagonal.shape().constant; });
  if (found == entries.end()) return std::nullopt;
  Entry taken = std::move(*found);
  entries.erase(found);
  return taken;
}

Scale& Scale::operator*=(Root root) {
  const auto vanishes = [&](const Index& x) {
    return x.is_constant() && x.constant() % root.order == 0;
  };
  if (vanishes(root.a) || vanishes(root.b)) return *this;
  if (root.a.is_constant() && root.b.is_constant()) {
    const Size exponent = multiply_mod(root.a.constant(), root.b.constant(), root.order);
    constant *= root_of_unity(root.order, exponent);
  } else {
    roots.push_back(std::move(root));
  }
  return *this;
}

Scale& Scale::operator*=(Entry entry) {
  if (entry.index.is_constant() && entry.diagonal.shape().constant &&
      !is_computed_whole(entry.diagonal)) {
    constant *= diagonal_entry(entry.diagonal, entry.index.constant());
  } else {
    entries.push_back(std::move(entry));
  }
  return *this;
}

Scale& Scale::operator*=(const Scale& other) {
  constant *= other.constant;
  roots.insert(roots.end(), other.roots.begin(), other.roots.end());
  entries.insert(entries.end(), other.entries.begin(), other.entries.end());
  return *this;
}

namespace {

/// What a scale factor holds. Row sums are not computed just to learn how large they are.
struct Contents {
  Magnitudes listed;
  int row_sums = 0;
  bool run_time = false;

  explicit Contents(const Scale& scale) : listed(scale.constant) {
    for (const Scale::Entry& entry : scale.entries) {
      if (const auto* node = entry.diagonal.as<spl::Diagonal>())
        listed = listed * node->entries.magnitudes();
      row_sums += entry.diagonal.is<spl::RowSums>() ? 1 : 0;
      run_time = run_time || !entry.diagonal.shape().constant;
    }
  }

  [[nodiscard]] bool is_near_one() const { return listed.is_near_one() && row_sums == 0; }
};

}  // namespace

bool may_merge(const Scale& first, const Scale& second) {
  const auto is_sign = [](const Scale& s) {
    return s.is_constant() && s.constant.imag() == 0 && abs(s.constant.real()) == 1;
  };
  if (is_sign(first) || is_sign(second)) return true;
  const Contents a(first), b(second);
  // In one factor, the entry that is given at run time applies first.
  if (b.run_time && (a.run_time || !a.is_near_one())) return false;
  const Magnitudes both = a.listed * b.listed;
  const int row_sums = a.row_sums + b.row_sums;
  return row_sums == 0 ? both.is_safe() : row_sums == 1 && both.is_near_one();
}

bool is_computed_whole(const Formula& diagonal) {
  constexpr Size largest_cheap_size = 512;
  return diagonal.is<spl::RowSums>() && diagonal.rows() > largest_cheap_size;
}

std::string to_string(const Scale& scale) {
  std::string text;
  if (scale.is_constant() || scale.constant != Complex(1)) {
    text = '(' + number_text(scale.constant, Domain::Complex) + ')';
  }
  const auto append = [&](const std::string& factor) {
    text += (text.empty() ? "" : "*") + factor;
  };
  for (const Scale::Root& root : scale.roots) {
    append(fmt::format("w({}, ({})*({}))", root.order, to_string(root.a), to_string(root.b)));
  }
  for (const Scale::Entry& entry : scale.entries) {
    append(fmt::format("{}[{}]", brief(entry.diagonal, 24), to_string(entry.index)));
  }
  return text;
}

}  // namespace volute
