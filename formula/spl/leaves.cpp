#include <fmt/format.h>

#include <limits>
#include <numeric>
#include <utility>

#include "formula/error.hpp"
#include "formula/spl/analysis/entries.hpp"
#include "formula/spl/blocks.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/run_time.hpp"
#include "formula/spl/transforms.hpp"
#include "formula/text/print.hpp"

namespace volute {
namespace {

constexpr const char* limit_hint =
    "a formula may have at most 2^27 values on a side; with --target mpi, its dimensions together "
    "may have 2^40";

/// The shape of a diagonal that lists no entries, and so may be as large as any array.
Shape unlisted_diagonal(Size n, Domain domain) {
  check_size(n, max_distributed_values);
  return {n, n, domain == Domain::Real ? Linearity::RealMatrix : Linearity::ComplexMatrix, domain,
          domain};
}

Shape shape_of(Size rows, Size cols, Linearity linearity, Domain input, Domain output) {
  check_size(rows);
  check_size(cols);
  return {.rows = rows, .cols = cols, .linearity = linearity, .input = input, .output = output};
}

Shape real_matrix(Size rows, Size cols) {
  return shape_of(rows, cols, Linearity::RealMatrix, Domain::Real, Domain::Real);
}

Shape complex_matrix(Size rows, Size cols) {
  return shape_of(rows, cols, Linearity::ComplexMatrix, Domain::Complex, Domain::Complex);
}

Shape conjugating(Size rows, Size cols) {
  return shape_of(rows, cols, Linearity::OverReals, Domain::Complex, Domain::Complex);
}

Shape matrix_of(Size rows, Size cols, const ScalarList& entries) {
  return entries.is_complex() ? complex_matrix(rows, cols) : real_matrix(rows, cols);
}

void check_order(Size order) {
  if (order < 1 || order > max_modulus) {
    throw BadInput(fmt::format("there is no root of unity of order {}", order),
                   "an order is from 1 to 2^31");
  }
}

void check_divisor(std::string_view name, Size n, Size k) {
  if (k < 1 || n % k != 0) {
    throw BadInput(
        fmt::format("{}({}, {}) does not exist: {} does not divide {}", name, n, k, k, n),
        "the second argument must be a positive divisor of the first");
  }
}

}  // namespace

void check_size(Size n, Size limit) {
  if (n < 1) {
    throw BadInput(fmt::format("a matrix cannot have a side of {} values", n),
                   "sizes must be at least 1");
  }
  if (n > limit) {
    throw BadInput(fmt::format("a side of {} values is past the limit", n), limit_hint);
  }
}

Size checked_product(Size a, Size b, Size limit) {
  if (a > std::numeric_limits<Size>::max() / b)
    throw BadInput(fmt::format("a side of {} times {} values is past the limit", a, b), limit_hint);
  check_size(a * b, limit);
  return a * b;
}

Formula dft(Size n, Size root) {
  const Shape shape = complex_matrix(n, n);
  if (std::gcd(n, root) != 1) {
    throw BadInput(
        fmt::format("DFT({}, {}) does not exist: its root is not primitive", n, root),
        "in DFT(n, k), k and n must have no common factor; two dimensions are DFT([n1, n2])");
  }
  return {spl::Dft{n > 2 ? centred(root, n) : root > 0 ? 1 : -1}, shape};
}

Formula identity(Size n) { return {spl::Identity{}, unlisted_diagonal(n, Domain::Real)}; }

Formula reversal(Size n) { return {spl::Reversal{}, real_matrix(n, n)}; }

Formula stride(Size n, Size k) {
  const Shape shape = real_matrix(n, n);
  check_divisor("L", n, k);
  return {spl::Stride{k}, shape};
}

Formula rotation(Size n, Size shift) {
  const Shape shape = real_matrix(n, n);
  return {spl::Rotation{modulo(shift, n)}, shape};
}

Formula permutation(std::vector<Size> sources) {
  const Size n = count_of(sources);
  const Shape shape = real_matrix(n, n);
  std::vector<Size> targets(n, -1);
  for (Size i = 0; i < n; ++i) {
    const Size source = sources[i];
    const bool in_range = source >= 0 && source < n;
    if (!in_range || targets[source] >= 0) {
      throw BadInput(fmt::format("not a permutation: {} {}", source,
                                 in_range ? "appears twice" : "is out of range"),
                     fmt::format("list each of 0 to {} once", n - 1));
    }
    targets[source] = i;
  }
  return {spl::Permutation{std::move(sources), std::move(targets)}, shape};
}

Formula residues(Size k, Size m, Size outer, Size inner) {
  check_size(k);
  check_size(m);
  const Size n = k * m;
  const Shape shape = real_matrix(n, n);
  // The two steps generate subgroups of orders k and m, which meet only in 0.
  if (std::gcd(k, m) != 1 || std::gcd(outer, n) != m || std::gcd(inner, n) != k) {
    throw BadInput(fmt::format("Residues({}, {}, {}, {}) is not a permutation", k, m, outer, inner),
                   "Residues(k, m, a, b) needs coprime k and m, gcd(a, km) = m and gcd(b, km) = k");
  }
  return {spl::Residues{m, modulo(outer, n), modulo(inner, n), false}, shape};
}

Formula powers(Size p, Size generator) {
  const Shape shape = real_matrix(p, p);
  if (!is_prime(p) || !is_generator(generator, p)) {
    throw BadInput(fmt::format("Powers({}, {}) is not a permutation", p, generator),
                   "Powers(p, g) needs a prime p and a primitive root g");
  }
  return {spl::Powers{modulo(generator, p), false}, shape};
}

Formula take(Size k, Size n) {
  const Shape shape = real_matrix(k, n);
  if (k > n) {
    throw BadInput(fmt::format("cannot take {} of {} values", k, n),
                   "Take(k, n) needs k <= n; Pad(n, k) adds zeros");
  }
  return {spl::Resize{}, shape};
}

Formula pad(Size n, Size k) {
  const Shape shape = real_matrix(n, k);
  if (k > n) {
    throw BadInput(fmt::format("cannot pad {} values to {}", k, n),
                   "Pad(n, k) needs k <= n; Take(k, n) drops values");
  }
  return {spl::Resize{}, shape};
}

Formula slice(Size n, Size first, Size count) {
  const Shape shape = real_matrix(count, n);
  if (first < 0 || first > n - count) {
    throw BadInput(fmt::format("cannot take {} of {} values from value {} on", count, n, first),
                   "Slice(n, first, count) needs first >= 0 and first + count <= n");
  }
  return {spl::Resize{first}, shape};
}

Formula twiddles(Size n, Size m, Size root, Size order) {
  const Shape shape = complex_matrix(n, n);
  check_divisor("T", n, m);
  check_order(order);
  return {spl::Twiddle{m, modulo(root, order), order}, shape};
}

Formula phase(Size n, Size order, const std::array<Size, 3>& polynomial) {
  const Shape shape = complex_matrix(n, n);
  check_order(order);
  return {spl::Phase{order, modulo(polynomial[0], order), modulo(polynomial[1], order),
                     modulo(polynomial[2], order)},
          shape};
}

Formula diagonal(ScalarList entries) {
  const Shape shape = matrix_of(count_of(entries), count_of(entries), entries);
  return {spl::Diagonal{std::move(entries)}, shape};
}

Formula diagonal(const NamedDiagonal& entries) {
  Shape shape = unlisted_diagonal(entries.length, entries.domain);
  shape.constant = false;
  return {spl::RunTimeDiagonal{entries, false}, shape};
}

Formula diagonal(const Formula& through, const NamedDiagonal& array) {
  require_constant(through, "compute a diagonal from one array, and multiply several diagonals");
  if (through.cols() != array.length || through.input_for(array.domain) != array.domain) {
    throw BadInput(fmt::format("cannot multiply: {} takes {} {} values, but the array is {:.80}",
                               brief(through), through.cols(),
                               name_of(through.input_for(array.domain)), to_string(array)),
                   "declare the array with the size and the kind that its neighbour takes");
  }
  const Shape shape =
      diagonal(NamedDiagonal{"", through.output_for(array.domain), through.rows()}).shape();
  return {spl::RunTimeDiagonal{array, false, through, std::make_shared<spl::EntryCache>()}, shape};
}

Formula row_sums(const Formula& matrix) {
  require_linear(matrix, "row sums");
  require_constant(matrix, "multiply by a run-time diagonal outside RowSums");
  if (matrix.linearity() == Linearity::OverReals) {
    throw BadInput(fmt::format("{} has no row sums", brief(matrix)),
                   "RowSums takes a real or a complex matrix");
  }
  Shape shape = matrix.shape();
  shape.cols = shape.rows;
  return {spl::RowSums{matrix, std::make_shared<spl::EntryCache>()}, shape};
}

Formula butterfly() { return {spl::Butterfly{}, real_matrix(2, 2)}; }

Formula ones(Size rows, Size cols) { return {spl::Ones{}, real_matrix(rows, cols)}; }

Formula matrix(Size rows, Size cols, ScalarList entries) {
  const Shape shape = matrix_of(rows, cols, entries);
  ensure(count_of(entries) == rows * cols, "a matrix has rows times columns entries");
  return {spl::Matrix{std::move(entries)}, shape};
}

Formula circulant(Size n, std::vector<Scalar> taps) {
  const Shape shape = matrix_of(n, n, taps);
  if (taps.empty() || count_of(taps) > n) {
    throw BadInput(fmt::format("a circulant of size {} cannot have {} taps", n, taps.size()),
                   "Circulant(n, [h0, h1, ...]) takes from 1 to n taps");
  }
  return {spl::Circulant{std::move(taps)}, shape};
}

Formula fir(Size n, std::vector<Scalar> taps) {
  if (taps.empty() || count_of(taps) > n) {
    throw BadInput(fmt::format("a filter on {} values cannot have {} taps", n, taps.size()),
                   "FIR(n, [h0, h1, ...]) takes from 1 to n taps");
  }
  const Shape shape = matrix_of(n - count_of(taps) + 1, n, taps);
  return {spl::Fir{std::move(taps)}, shape};
}

Formula chirp_z(Size n, Size m, const Scalar& first, const Scalar& step) {
  if (first.is_complex() || step.is_complex()) {
    throw BadInput("the frequencies of a CZT cannot be complex",
                   "give f0 and df in cycles per sample, as in CZT(1000, 64, 0.1, 0.001)");
  }
  if (n + m > max_listed_entries / 4) {
    throw BadInput(fmt::format("a CZT from {} to {} values is past the limit", n, m),
                   "its two sides together may have at most 2^20 values");
  }
  return {spl::ChirpZ{first, step, std::make_shared<spl::ChirpZ::Cache>()}, complex_matrix(m, n)};
}

Formula pack(Size n) {
  check_size(n);
  return {spl::Pack{}, shape_of(n, 2 * n, Linearity::OverReals, Domain::Real, Domain::Complex)};
}

Formula unpack(Size n) {
  check_size(n);
  return {spl::Unpack{}, shape_of(2 * n, n, Linearity::OverReals, Domain::Complex, Domain::Real)};
}

Formula conjugation(Size n) { return {spl::Conjugate{}, conjugating(n, n)}; }

Formula real_projection(Size n) { return {spl::RealPart{}, conjugating(n, n)}; }

Formula fold(Size k, Size m) {
  check_size(k);
  check_size(m);
  return {spl::Fold{k, m, false}, conjugating(bins_of(k * m), k * bins_of(m))};
}

Formula pointwise_map(Size n, std::vector<std::string> names, Domain input, Pointwise expression) {
  Shape shape = shape_of(n, n * count_of(names), Linearity::OverReals, input, expression.domain);
  shape.has_map = true;
  return {spl::Map{std::move(names), std::move(expression)}, shape};
}

}  // namespace volute
