// The factorisations of stride permutations, after Franchetti, Voronenko and Püschel. L(rc, c)
// transposes a matrix of r rows and c columns, and these do so in steps that move whole vectors or
// cache lines, or that stay inside one block.

#include <array>
#include <numeric>

#include "formula/spl/constructors.hpp"
#include "rewrite/identities/identities.hpp"

namespace volute {
namespace {

/// The matrix that a stride permutation transposes.
struct Transposed {
  Size rows;
  Size columns;
};

/// One of one entry, which nothing divides, for any other formula or for a stride that moves
/// nothing.
Transposed transposed_by(const Formula& f) {
  const auto* node = f.as<spl::Stride>();
  if (node == nullptr || node->stride == 1 || node->stride == f.rows()) return {1, 1};
  return {f.rows() / node->stride, node->stride};
}

/// An application with the parameters k and m for each way to write a size as km.
template <class RightSide>
std::vector<IdentityApplication> for_factor_pairs(Size size, RightSide right_side) {
  std::vector<IdentityApplication> all;
  for (const Size k : proper_divisors(size))
    all.push_back({{k, size / k}, right_side(k, size / k)});
  return all;
}

std::vector<IdentityApplication> split_stride_rows(const Formula& f) {
  const Transposed shape = transposed_by(f);
  return for_factor_pairs(shape.rows, [n = shape.columns](Size k, Size m) {
    return tensor(stride(k * n, n), identity(m)) * tensor(identity(k), stride(m * n, n));
  });
}

std::vector<IdentityApplication> split_stride_columns(const Formula& f) {
  const Transposed shape = transposed_by(f);
  return for_factor_pairs(shape.columns, [n = shape.rows](Size k, Size m) {
    return tensor(identity(k), stride(m * n, m)) * tensor(stride(k * n, k), identity(m));
  });
}

std::vector<IdentityApplication> factor_stride(const Formula& f) {
  return for_factor_pairs(transposed_by(f).columns,
                          [n = f.rows()](Size k, Size m) { return stride(n, k) * stride(n, m); });
}

std::vector<IdentityApplication> block_stride(const Formula& f) {
  const Transposed shape = transposed_by(f);
  const Size widest = std::gcd(shape.rows, shape.columns);
  std::vector<Size> widths = proper_divisors(widest);
  // L(v², v) is one block already.
  if (widest > 1 && widest * widest != f.rows()) widths.push_back(widest);
  std::vector<IdentityApplication> all;
  for (const Size v : widths) {
    const Size k = shape.columns / v, m = shape.rows / v;
    all.push_back({{v},
                   simplify(tensor(stride(k * m * v, k * v), identity(v)) *
                            tensor(identity(k * m), stride(v * v, v)) *
                            tensor({identity(m), stride(k * v, k), identity(v)}))});
  }
  return all;
}

}  // namespace

std::span<const NamedIdentity> stride_identities() {
  static constexpr std::array table{
      NamedIdentity{.name = "SplitStrideRows",
                    .identity = "L(kmn, n) = (L(kn, n) (x) I(m)) * (I(k) (x) L(mn, n))",
                    .applications = split_stride_rows},
      NamedIdentity{.name = "SplitStrideColumns",
                    .identity = "L(kmn, km) = (I(k) (x) L(mn, m)) * (L(kn, k) (x) I(m))",
                    .applications = split_stride_columns},
      NamedIdentity{.name = "FactorStride",
                    .identity = "L(kmn, km) = L(kmn, k) * L(kmn, m)",
                    .applications = factor_stride},
      NamedIdentity{.name = "BlockStride",
                    .identity = "L(kmv^2, kv) = (L(kmv, kv) (x) I(v)) * (I(km) (x) L(v^2, v)) * "
                                "(I(m) (x) L(kv, k) (x) I(v))",
                    .where = "v is the parameter, the side of the blocks that are transposed",
                    .applications = block_stride},
  };
  return table;
}

}  // namespace volute
