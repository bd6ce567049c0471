#include "rewrite/scale.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "formula/entries.hpp"
#include "formula/number_list.hpp"
#include "formula/print.hpp"

namespace volute {

bool Scale::is_real() const {
  return constant.imag() == 0 && roots.empty() &&
         std::all_of(entries.begin(), entries.end(), [](const Entry& entry) {
           return entry.diagonal.linearity() == Linearity::RealMatrix;
         });
}

bool Scale::depends_on(Variable variable) const {
  return std::any_of(roots.begin(), roots.end(),
                     [&](const Root& root) {
                       return root.a.depends_on(variable) || root.b.depends_on(variable);
                     }) ||
         std::any_of(entries.begin(), entries.end(),
                     [&](const Entry& entry) { return entry.index.depends_on(variable); });
}

Complex Scale::evaluate(std::span<const Size> values) const {
  Complex value = constant;
  for (const Root& root : roots) {
    const Size exponent =
        multiply_mod(root.a.evaluate(values), root.b.evaluate(values), root.order);
    value = times(value, root_of_unity(root.order, exponent));
  }
  for (const Entry& entry : entries) {
    value = times(value, diagonal_entry(entry.diagonal, entry.index.evaluate(values)));
  }
  return value;
}

Scale Scale::substitute(const Index::Substitution& replacement) const {
  Scale result{constant};
  for (const Root& root : roots) {
    result *= Root{root.order, root.a.substitute(replacement), root.b.substitute(replacement)};
  }
  for (const Entry& entry : entries)
    result *= Entry{entry.diagonal, entry.index.substitute(replacement)};
  return result;
}

std::vector<Scale::Entry> Scale::take_run_time_entries() {
  const auto first = std::stable_partition(entries.begin(), entries.end(), [](const Entry& entry) {
    return entry.diagonal.shape().constant;
  });
  std::vector<Entry> taken(first, entries.end());
  entries.erase(first, entries.end());
  return taken;
}

Scale& Scale::operator*=(Root root) {
  const auto vanishes = [&](const Index& x) {
    return x.is_constant() && x.constant() % root.order == 0;
  };
  if (vanishes(root.a) || vanishes(root.b)) return *this;
  if (root.a.is_constant() && root.b.is_constant()) {
    const Size exponent = multiply_mod(root.a.constant(), root.b.constant(), root.order);
    constant = times(constant, root_of_unity(root.order, exponent));
  } else {
    roots.push_back(std::move(root));
  }
  return *this;
}

Scale& Scale::operator*=(Entry entry) {
  if (entry.index.is_constant() && entry.diagonal.shape().constant &&
      !is_computed_whole(entry.diagonal)) {
    constant = times(constant, diagonal_entry(entry.diagonal, entry.index.constant()));
  } else {
    entries.push_back(std::move(entry));
  }
  return *this;
}

Scale& Scale::operator*=(const Scale& other) {
  constant = times(constant, other.constant);
  roots.insert(roots.end(), other.roots.begin(), other.roots.end());
  entries.insert(entries.end(), other.entries.begin(), other.entries.end());
  return *this;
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
