// Signal chains: the blocks that they add to the algebra, their Maps, and how their arrays are
// stored.
#include <fmt/format.h>

#include "formula/spl/blocks.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/transforms.hpp"
#include "formula/text/parse.hpp"
#include "runtime/files.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random.hpp"

namespace volute::test {

Formula Random::stack(Size rows, Size cols, bool complex, int depth) {
  using enum spl::Stack::Kind;
  const auto kind = among<spl::Stack::Kind>({Sum, rows > 1 ? Column : Sum, cols > 1 ? Row : Sum});
  const Size r = kind == Column ? between(1, rows - 1) : rows,
             c = kind == Row ? between(1, cols - 1) : cols;
  const Formula first = matrix(r, c, complex, depth);
  return stacked(kind, {first, matrix(kind == Column ? rows - r : rows,
                                      kind == Row ? cols - c : cols, complex, depth)});
}

Formula Random::block(Size rows, Size cols, bool complex) {
  if (complex && one_in(4)) {
    const Scalar first = Scalar(between(-9, 9)) / Scalar(20);
    return chirp_z(cols, rows, first, Scalar(1) / Scalar(between(3, 300)));
  }
  if (rows * cols <= 400 && one_in(4)) return from_file(rows, cols, complex);
  if (rows > cols) return transpose(block(cols, rows, complex));
  if (one_in(3)) return fir(cols, scalars(cols - rows + 1, complex));
  if (rows < cols) return slice(cols, between(0, cols - rows), rows);
  if (one_in(2)) {
    const Size k = divisor_of(rows);
    return fft_shift(one_in(2) ? std::vector{rows} : std::vector{k, rows / k}, one_in(2));
  }
  const auto name = among<std::string_view>({"hann", "hamming", "blackman", "sine", "kaiser"});
  return window(name, rows, name == "kaiser" ? std::optional(Scalar(between(1, 9))) : std::nullopt);
}

Formula Random::from_file(Size rows, Size cols, bool complex) {
  // The formula's text names the file, so it stays for as long as any test may read that.
  static const TemporaryFolder folder;
  static int count = 0;
  const bool is_diagonal = rows == cols && one_in(2);
  File file{fmt::format("entries {}.txt", count++), ""};
  for (Size row = 0; row < rows; ++row) {
    for (Size col = 0; col < (is_diagonal ? 1 : cols); ++col) {
      file.text += fmt::format("{}e-2", between(-300, 300));
      file.text += complex ? fmt::format("{:+}e-1j ", between(-9, 9)) : " ";
    }
    file.text += '\n';
  }
  write_files(folder.path(), {file});
  return parse_formula(fmt::format("{}(@\"{}\")", is_diagonal ? "Diag" : "Mat",
                                   (folder.path() / file.name).string()));
}

// Each has a value everywhere, and keeps clear of branch cuts but for a chance like that of a
// random input.
Pointwise Random::expression(Size arguments, Domain domain, int depth) {
  using enum Pointwise::Kind;
  if (depth == 0) return pointwise_argument(between(0, arguments - 1), domain);
  const auto of = [](Pointwise::Kind kind, auto... operands) {
    return pointwise_operation(kind, {std::move(operands)...});
  };
  const auto number = [](Size above, Size below) {
    return pointwise_constant(Scalar(above) / Scalar(below));
  };
  const Pointwise x = expression(arguments, domain, depth - 1);
  const auto kind =
      static_cast<Pointwise::Kind>(between(static_cast<Size>(Negate), static_cast<Size>(Max)));
  const Pointwise other = one_in(4)
                              ? pointwise_constant(scalars(1, one_in(3))[0])
                              : expression(arguments, domain, between(0, 1) == 0 ? 0 : depth - 1);
  const auto positive = [&](const Pointwise& z) { return of(Add, of(Abs2, z), number(1, 3)); };
  const auto off_the_cut = [&] {
    return x.domain == Domain::Real ? positive(x)
                                    : of(Add, x, pointwise_constant(Scalar::root(7, 1)));
  };
  const auto bounded = [&] { return of(Divide, of(Multiply, number(9, 1), x), positive(x)); };
  switch (kind) {
    case Add:
    case Subtract:
    case Multiply: return of(kind, x, other);
    case Divide: return of(Divide, other, off_the_cut());
    case Power:
      return of(Power, off_the_cut(),
                number(among<Size>({-2, -1, 1, 2, 3}), among<Size>({1, 1, 3})));
    case Arg: return of(Arg, of(Add, x, pointwise_constant(Scalar::root(7, 1))));
    case Sqrt:
    case Log:
    case Log2:
    case Log10: return of(kind, off_the_cut());
    case Exp: return of(Exp, bounded());
    case Cos:
    case Sin: return of(kind, of(Re, bounded()));
    case Min:
    case Max: return of(kind, of(Re, x), of(Re, other));
    default: return of(kind, x);
  }
}

Formula Random::map(Size n, Size arguments, Domain domain) {
  std::vector<std::string> names{"a", "b", "c"};
  names.resize(arguments);
  return pointwise_map(n, names, domain, expression(arguments, domain, one_in(2) ? 1 : 2));
}

Formula Random::chain() {
  const auto linear = [&](Size rows, Size cols, Domain domain) {
    return matrix(rows, cols, domain == Domain::Complex, 1);
  };
  const Size n = one_in(2) ? among<Size>({8, 16, 32, 48, 64}) : between(1, 24);
  const auto domain = among<Domain>({Domain::Real, Domain::Complex});
  const Size arguments = one_in(3) ? between(2, 3) : 1;
  Formula f = map(n, arguments, domain);
  if (!one_in(6)) {
    const Formula before = one_in(2)                ? linear(n, n, domain)
                           : domain == Domain::Real ? transform(Family::Dct2, n)
                           : one_in(2) || n == 1    ? dft(n)
                                                    : transform(Family::Rdft, 2 * n - 2);
    f = f * (one_in(2) ? tensor(identity(arguments), before)
                       : direct_sum(std::vector(arguments, before)));
  }
  if (one_in(2)) f = linear(one_in(2) ? n : between(1, n), n, f.shape().output) * f;
  if (one_in(4)) f = map(f.rows(), 1, f.shape().output) * f;
  if (one_in(8)) return one_in(2) ? tensor(f, identity(between(2, 9))) : tensor(identity(3), f);
  return one_in(10) ? stacked(one_in(2) ? spl::Stack::Kind::Sum : spl::Stack::Kind::Column, {f, f})
                    : f;
}

DataLayout Random::with_storage(DataLayout layout, const Formula& formula) {
  const std::vector<ScalarType> types(stored_types.begin(), stored_types.end());
  if (!one_in(3)) layout.in_type = among(types);
  if (one_in(2)) layout.out_type = among(types);
  if (layout.in_place) layout.out_type = layout.in_type;
  if (layout.in_place || !layout.is_simple() || formula.cols() == 1 || one_in(2)) return layout;
  for (Size left = formula.cols(); left > 0; left -= layout.inputs.back()) {
    const bool is_last = count_of(layout.inputs) == 2 || (!layout.inputs.empty() && one_in(2));
    layout.inputs.push_back(is_last ? left : one_in(2) ? ceil_div(left, 2) : between(1, left));
  }
  return layout;
}

}  // namespace volute::test
