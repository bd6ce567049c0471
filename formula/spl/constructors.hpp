// The functions that make formulas. Each throws BadInput for arguments that make no matrix.
#pragma once

#include <array>
#include <vector>

#include "formula/spl/formula.hpp"

namespace volute {

// Leaves; formula.hpp defines their matrices.

Formula dft(Size n, Size root = -1);

Formula identity(Size n);
Formula reversal(Size n);
Formula stride(Size n, Size k);
Formula rotation(Size n, Size shift);
Formula permutation(std::vector<Size> sources);
Formula residues(Size k, Size m, Size outer, Size inner);
Formula powers(Size p, Size generator);
Formula take(Size k, Size n);
Formula pad(Size n, Size k);
Formula slice(Size n, Size first, Size count);

Formula twiddles(Size n, Size m, Size root, Size order);
inline Formula twiddles(Size n, Size m, Size root = -1) { return twiddles(n, m, root, n); }
/// `polynomial` holds the constant, linear and quadratic coefficients.
Formula phase(Size n, Size order, const std::array<Size, 3>& polynomial);
Formula diagonal(ScalarList entries);
Formula diagonal(const NamedDiagonal& entries);
/// The diagonal of a constant formula applied to the caller's array.
Formula diagonal(const Formula& through, const NamedDiagonal& array);
Formula row_sums(const Formula& matrix);

Formula butterfly();
Formula ones(Size rows, Size cols);
Formula matrix(Size rows, Size cols, ScalarList entries);
Formula circulant(Size n, std::vector<Scalar> taps);

Formula fir(Size n, std::vector<Scalar> taps);
Formula chirp_z(Size n, Size m, const Scalar& first, const Scalar& step);
Formula pack(Size n);
Formula unpack(Size n);
Formula conjugation(Size n);
Formula real_projection(Size n);
Formula fold(Size k, Size m);
Formula pointwise_map(Size n, std::vector<std::string> names, Domain input, Pointwise expression);

// Operators. Those that take a list splice operands of their own type into it, and give a single
// operand back as it is.

Formula product(const std::vector<Formula>& factors);
Formula tensor(const std::vector<Formula>& operands);
Formula direct_sum(const std::vector<Formula>& summands);
/// A stack stays an operand of another.
Formula stacked(spl::Stack::Kind kind, const std::vector<Formula>& blocks);
Formula power(const Formula& base, Size exponent);
Formula scaled(const Scalar& factor, const Formula& formula);
Formula interleaved(const Formula& formula);
Formula tagged(const Formula& formula, Schedule schedule, std::string origin = "");

inline Formula operator*(const Formula& a, const Formula& b) { return product({a, b}); }
inline Formula tensor(const Formula& a, const Formula& b) { return tensor({a, b}); }
inline Formula direct_sum(const Formula& a, const Formula& b) { return direct_sum({a, b}); }

/// The operator at the root of `formula`, applied to other operands.
Formula with_operands(const Formula& formula, const std::vector<Formula>& operands);

/// A stack, written with a direct sum and matrices of ones.
Formula as_direct_sum(const Formula& stack);

/// The formula without any of its tags.
Formula untagged(const Formula& formula);

// Both are pushed down to the leaves, so no pass after the rules meets them.

/// The transpose of a real or complex matrix, without conjugation.
Formula transpose(const Formula& matrix);
/// The transpose of the real matrix that acts on interleaved pairs.
Formula adjoint(const Formula& formula);
/// The same as one node around the formula. It is pushed down when the operand is replaced.
Formula deferred_adjoint(const Formula& formula);

/// The shapes of a · b, a ⊗ b and a ⊕ b, or the BadInput that the operator would throw. With them a
/// parser can blame one place in a chain; the names serve its message.
Shape product_shape(const Shape& a, const Shape& b, const Formula& a_name, const Formula& b_name);
Shape tensor_shape(const Shape& a, const Shape& b, const Formula& a_name, const Formula& b_name);
Shape sum_shape(const Shape& a, const Shape& b, const Formula& a_name, const Formula& b_name);

Shape stack_shape(spl::Stack::Kind kind, const Shape& a, const Shape& b, const Formula& a_name,
                  const Formula& b_name);
/// Whether the two can work side by side, on one kind of input and with one kind of output.
bool kinds_meet(const Shape& a, const Shape& b);

/// Throws BadInput if the formula has a Map. `lacked` is what was asked for, such as "transpose".
void require_linear(const Formula& formula, std::string_view lacked = "matrix");

/// Throws BadInput unless a side of n values lies between 1 and the limit.
void check_size(Size n, Size limit = max_inner_values);
/// The same for a product of two sides, which it gives.
Size checked_product(Size a, Size b, Size limit = max_distributed_values);

}  // namespace volute
