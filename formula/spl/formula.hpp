// Formulas: matrices written in the Kronecker-product algebra SPL.
//
// A formula is an immutable tree that is cheap to copy. It is made only by the functions in
// constructors.hpp, which check it, so every formula has sizes and kinds that meet. Nothing here is
// dense: a node says how its matrix is made, and takes no more room than its spelling.
#pragma once

#include <memory>
#include <utility>
#include <variant>
#include <vector>

#include "formula/number/scalar_list.hpp"
#include "formula/overloaded.hpp"
#include "formula/spl/domain.hpp"
#include "formula/spl/families.hpp"
#include "formula/spl/pointwise.hpp"
#include "formula/spl/schedule.hpp"

namespace volute {

/// The most values on one side of a formula that a user writes.
constexpr Size max_values = Size{1} << 27;
/// Rules may go beyond that inside a formula: a convolution pads its input.
constexpr Size max_inner_values = Size{1} << 30;
/// The same for an array that ranks hold between them.
constexpr Size max_distributed_values = Size{1} << 40;
/// The largest matrix power, where nested exponents multiply.
constexpr Size max_exponent = Size{1} << 16;

enum class Linearity {
  RealMatrix,     ///< Acts on real or on complex data, whichever its neighbours have.
  ComplexMatrix,  ///< Acts on complex data, and commutes with complex scalars.
  OverReals,      ///< Changes the kind of its data or conjugates it; its sides are fixed.
};

struct Shape {
  Size rows = 1;
  Size cols = 1;
  Linearity linearity = Linearity::RealMatrix;
  /// The sides of the formula when it stands alone.
  Domain input = Domain::Real;
  Domain output = Domain::Real;
  /// The largest product of nested exponents.
  Size repeats = 1;
  /// Whether it has no run-time diagonal.
  bool constant = true;
  /// Whether it has a Map, and so no matrix. Its sides are then fixed, as with OverReals.
  bool has_map = false;
};

/// An array that the caller of the generated function passes: the entries of a diagonal.
struct NamedDiagonal {
  std::string name;
  Domain domain;
  Size length;

  [[nodiscard]] Size reals() const { return length * parts_of(domain); }
  friend bool operator==(const NamedDiagonal&, const NamedDiagonal&) = default;
};

class Formula {
 public:
  struct Node;

  /// For the constructors only: it checks nothing.
  template <class Alternative>
  Formula(Alternative alternative, const Shape& shape);

  [[nodiscard]] const Shape& shape() const;
  [[nodiscard]] Size rows() const { return shape().rows; }
  [[nodiscard]] Size cols() const { return shape().cols; }
  [[nodiscard]] Linearity linearity() const { return shape().linearity; }
  /// The kind of the result when the formula is applied to data of the given kind.
  [[nodiscard]] Domain output_for(Domain input) const {
    return linearity() == Linearity::OverReals ? shape().output : input;
  }

  /// The kind that it takes where its neighbours have the given one.
  [[nodiscard]] Domain input_for(Domain neighbours) const {
    return linearity() == Linearity::RealMatrix ? neighbours : shape().input;
  }

  /// The root, if it is of this type.
  template <class Alternative>
  [[nodiscard]] const Alternative* as() const;
  template <class Alternative>
  [[nodiscard]] bool is() const {
    return as<Alternative>() != nullptr;
  }
  /// Calls the case that takes the root.
  template <class... Cases>
  decltype(auto) match(Cases&&... cases) const;

  /// The formulas that an operator at the root combines; none for a leaf.
  [[nodiscard]] const std::vector<Formula>& operands() const;

  /// Whether both are copies of one tree. That is enough to share work; it is not equality.
  friend bool same(const Formula& a, const Formula& b) { return a.node_ == b.node_; }

 private:
  std::shared_ptr<const Node> node_;
};

/// The nodes of a formula. Their sizes are in the Shape; n is the number of rows.
namespace spl {

/// y[k] = Σ x[j]·ω^(jk), with ω = exp(2πi·root/n). The root is the one nearest to zero, and -1 or 1
/// for n ≤ 2, where only a norm tells the two directions apart.
struct Dft {
  Size root;
};
/// Every other named transform, on an array of these extents in row-major order.
struct Transform {
  Family family;
  std::vector<Size> extents;
};

// Permutations, and other matrices that only move values.

struct Identity {};
struct Reversal {};
/// With m = n/stride, y[i·m + j] = x[j·stride + i].
struct Stride {
  Size stride;
};
/// y[i] = x[(i - shift) mod n], with 0 ≤ shift < n.
struct Rotation {
  Size shift;
};
/// y[i] = x[sources[i]]; `targets` is the inverse.
struct Permutation {
  std::vector<Size> sources;
  std::vector<Size> targets;
};
/// y[a·m + b] = x[(a·outer + b·inner) mod n] for b < m, or the inverse of that.
struct Residues {
  Size m;
  Size outer;
  Size inner;
  bool transposed;
};
/// y[i] = x[generator^i mod n] for i < n - 1 and y[n - 1] = x[0], or the inverse of that.
struct Powers {
  Size generator;
  bool transposed;
};
/// The identity, cut off or filled up with zeros: Take or Pad. In a Slice and its transpose, the
/// shorter side stands for the values of the longer one from `first` on.
struct Resize {
  Size first = 0;
};

// Diagonals.

/// Entry a·m + b is exp(2πi·root·ab/order), for b < m.
struct Twiddle {
  Size m;
  Size root;
  Size order;
};
/// Entry j is exp(2πi·(constant + linear·j + quadratic·j²)/order).
struct Phase {
  Size order;
  Size constant;
  Size linear;
  Size quadratic;
};
struct Diagonal {
  ScalarList entries;
};
/// Entries that take a whole evaluation, which is done when they are first asked for.
struct EntryCache;
/// The caller's array, or what a constant formula makes of it; or the conjugates of that.
struct RunTimeDiagonal {
  NamedDiagonal entries;
  bool conjugated;
  std::optional<Formula> through{};
  std::shared_ptr<EntryCache> cache{};
};
/// The diagonal of a matrix's row sums: the matrix applied to a vector of ones. It is a constant,
/// so the matrix is not an operand.
struct RowSums {
  Formula matrix;
  std::shared_ptr<EntryCache> cache;
};

// Other constant matrices.

struct Butterfly {};
struct Ones {};
/// The entries are stored by rows.
struct Matrix {
  ScalarList entries;
};
/// y[i] = Σ taps[j]·x[(i - j) mod n].
struct Circulant {
  std::vector<Scalar> taps;
};

/// y[i] = Σ taps[j]·x[i + t - 1 - j] for t taps: the outputs for which all inputs are there.
struct Fir {
  std::vector<Scalar> taps;
};
/// y[k] = Σ x[j]·exp(-2πi·j·(first + k·step)).
struct ChirpZ {
  struct Cache;
  Scalar first;
  Scalar step;
  std::shared_ptr<Cache> cache;
};

// Maps that are linear over the reals only.

struct Pack {};
struct Unpack {};
struct Conjugate {};
/// Each complex value with its imaginary part set to zero.
struct RealPart {};
/// The bins of RDFT(km), from k rows of the first h = ⌊m/2⌋ + 1 bins of every m: y[q·m + j] is
/// x[q·h + j] for j < h, and else the conjugate of its mirror image x[(k - 1 - q)·h + m - j]. Or
/// the adjoint of that.
struct Fold {
  Size k;
  Size m;
  bool transposed;
};

/// y[i] is the expression of x[i], x[n + i], x[2n + i], …, one for each name. It is the only node
/// that is not linear.
struct Map {
  std::vector<std::string> names;
  Pointwise expression;
};

// Operators.
struct Operator {
  std::vector<Formula> operands;
};
/// The last operand applies first.
struct Product : Operator {};
struct Tensor : Operator {};
struct DirectSum : Operator {};
/// Blocks that share their input, whose results are added, or both: VStack, HStack and A + B.
struct Stack : Operator {
  enum class Kind { Column, Row, Sum };
  Kind kind;
};
struct Power : Operator {
  Size exponent;
};
struct Scaled : Operator {
  Scalar factor;
};
/// A formula as the real matrix that acts on interleaved pairs where it has complex values: RC.
struct Interleaved : Operator {};
/// An adjoint that is not pushed down to the leaves, such as that of a named transform.
struct Adjoint : Operator {};
/// The operand itself, with a schedule for its implementation.
struct Tagged : Operator {
  Schedule schedule;
  /// What the operand is the expansion of, for comments. It may be empty, and is never printed.
  std::string origin;
};

}  // namespace spl

struct Formula::Node {
  Shape shape;
  std::variant<spl::Dft, spl::Transform, spl::Identity, spl::Reversal, spl::Stride, spl::Rotation,
               spl::Permutation, spl::Residues, spl::Powers, spl::Resize, spl::Twiddle, spl::Phase,
               spl::Diagonal, spl::RunTimeDiagonal, spl::RowSums, spl::Butterfly, spl::Ones,
               spl::Matrix, spl::Circulant, spl::Fir, spl::ChirpZ, spl::Pack, spl::Unpack,
               spl::Conjugate, spl::RealPart, spl::Fold, spl::Map, spl::Product, spl::Tensor,
               spl::DirectSum, spl::Stack, spl::Power, spl::Scaled, spl::Interleaved, spl::Adjoint,
               spl::Tagged>
      value;
};

template <class Alternative>
Formula::Formula(Alternative alternative, const Shape& shape)
    : node_(std::make_shared<const Node>(Node{shape, std::move(alternative)})) {}

inline const Shape& Formula::shape() const { return node_->shape; }

template <class Alternative>
const Alternative* Formula::as() const {
  return std::get_if<Alternative>(&node_->value);
}

template <class... Cases>
decltype(auto) Formula::match(Cases&&... cases) const {
  return std::visit(Overloaded{std::forward<Cases>(cases)...}, node_->value);
}

}  // namespace volute
