// Transforms that are tensor products: those in several dimensions, and Walsh-Hadamard.

#include <algorithm>

#include "formula/spl/constructors.hpp"
#include "formula/spl/transforms.hpp"
#include "rules/rule.hpp"

namespace volute::rules {
namespace {

/// The parameter of RowColumn.
constexpr Size rows_first = 0;
constexpr Size columns_first = 1;

/// A transform of one point is a constant. Applied axis by axis, such constants would add rounding
/// errors that no growth of the size allows for, so they become one.
Formula single_points(Family family, Size count) {
  const Scalar square(has_odd_type(family)                               ? period_of(family, 1)
                      : family == Family::Dct4 || family == Family::Dst4 ? 2
                      : family == Family::Dct2 || family == Family::Dst1 || family == Family::Dst2
                          ? 4
                          : 1);
  return scaled(power(square, Scalar(count) / Scalar(2)), identity(1));
}

Size count_single_points(const Formula& f) {
  const auto* node = f.as<spl::Transform>();
  const bool separable =
      node != nullptr && node->extents.size() > 1 && f.linearity() == Linearity::RealMatrix;
  return separable ? std::ranges::count(node->extents, 1) : 0;
}

/// Takes the digits a, b, c, d of an index to the order a, c, b, d.
Formula inner_exchange(Size a, Size b, Size c, Size d) {
  return tensor({identity(a), stride(b * c, c), identity(d)});
}

}  // namespace

extern const Rule squeeze{
    .name = "Squeeze",
    .identity = "A([n1, 1, n2, ...]) = A(1) (x) A([n1, n2, ...])",
    .where = "A is a real transform with a real result; A(1) is a constant",
    .applications = [](const Formula& f) -> std::vector<RuleApplication> {
      if (count_single_points(f) == 0) return {};
      auto [family, extents] = *f.as<spl::Transform>();
      std::erase(extents, 1);
      return extents.empty() ? one_application({}) : one_application({transform(family, extents)});
    },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Formula constant =
              single_points(f.as<spl::Transform>()->family, count_single_points(f));
          return application.children.empty() ? constant
                                              : tensor(constant, application.children[0]);
        }};

// A real DFT halves its last dimension, so its rows come on the real side.
extern const Rule row_column{
    .name = "RowColumn",
    .identity = "A([n1, n2, ...]) = (A(n1) (x) I) * (I(n1) (x) A([n2, ...])), in either order",
    .where = "A is a transform in several dimensions",
    .applications = [](const Formula& f) -> std::vector<RuleApplication> {
      const auto* node = f.as<spl::Transform>();
      if (node == nullptr || node->extents.size() == 1 || count_single_points(f) > 0) return {};
      const auto& [family, extents] = *node;
      const Formula rows = transform(family, {extents.begin() + 1, extents.end()});
      if (family == Family::Rdft) return {{{rows_first}, {dft(extents[0], -1), rows}}};
      if (family == Family::Irdft) return {{{columns_first}, {dft(extents[0], 1), rows}}};
      const std::vector<Formula> children{transform(family, extents[0]), rows};
      return {{{rows_first}, children}, {{columns_first}, children}};
    },
    .apply =
        [](const Formula&, const RuleApplication& application) {
          const Formula &column = application.children[0], &row = application.children[1];
          const Formula rows = tensor(identity(column.rows()), row);
          if (application.parameters[0] == rows_first)
            return tensor(column, identity(row.rows())) * rows;
          return rows * tensor(column, identity(row.cols()));
        }};

// Cooley-Tukey in both dimensions at once. S exchanges the two middle digits of an index.
extern const Rule vector_radix{
    .name = "VectorRadix",
    .identity =
        "DFT([km, ln]) = S * (DFT([k, l]) (x) I(mn)) * S * (T(km, m) (x) T(ln, n)) * "
        "S * (I(kl) (x) DFT([m, n])) * S * (L(km, k) (x) L(ln, l))",
    .where = "S is I (x) L (x) I, which exchanges the two middle digits of an index of four",
    .for_loops_only = true,
    .applications =
        [](const Formula& f) {
          std::vector<RuleApplication> applications;
          const auto* node = f.as<spl::Transform>();
          if (node == nullptr || node->extents.size() != 2 ||
              f.linearity() != Linearity::ComplexMatrix)
            return applications;
          const auto& [family, extents] = *node;
          for (const Size k : {2, 4}) {
            for (const Size l : {2, 4}) {
              if (extents[0] % k != 0 || extents[1] % l != 0 || extents[0] == k || extents[1] == l)
                continue;
              applications.push_back({{k, l},
                                      {transform(family, {k, l}),
                                       transform(family, {extents[0] / k, extents[1] / l})}});
            }
          }
          return applications;
        },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const auto& [family, extents] = *f.as<spl::Transform>();
          const Size k = application.parameters[0], l = application.parameters[1],
                     m = extents[0] / k, n = extents[1] / l;
          const Size root = family == Family::Dft ? -1 : 1;
          const Formula to_blocks = inner_exchange(k, m, l, n),
                        to_rows = inner_exchange(k, l, m, n);
          return to_rows * tensor(application.children[0], identity(m * n)) * to_blocks *
                 tensor(twiddles(k * m, m, root), twiddles(l * n, n, root)) * to_rows *
                 tensor(identity(k * l), application.children[1]) * to_blocks *
                 tensor(stride(k * m, k), stride(l * n, l));
        }};

extern const Rule hadamard{
    .name = "Hadamard",
    .identity = "WHT(km) = WHT(k) (x) WHT(m), WHT(2) = F(2) and WHT(1) = I(1)",
    .applications =
        [](const Formula& f) {
          const Size n = size_in(Family::Wht, f);
          std::vector<RuleApplication> applications(n == 1 || n == 2 ? 1 : 0);
          for (Size k = 2; k < n; k *= 2) {
            applications.push_back(
                {{k, n / k}, {transform(Family::Wht, k), transform(Family::Wht, n / k)}});
          }
          return applications;
        },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          if (!application.children.empty()) return tensor(application.children);
          return f.rows() == 1 ? identity(1) : butterfly();
        }};

}  // namespace volute::rules
