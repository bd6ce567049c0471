#include "rewrite/lower/trace.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "formula/spl/analysis/entries.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/transforms.hpp"

namespace volute {
namespace {

bool scales_only(const Factor& map) {
  return is_diagonal(map.formula) || map.formula.is<spl::Scaled>() ||
         map.formula.is<spl::Conjugate>() || map.formula.is<spl::RealPart>();
}

}  // namespace

Origin Tracer::trace(const Factor& map, const Index& index) {
  if (scales_only(map)) return {index, diagonal_at(map, index)};
  if (map.left == 1) return through_block(map, index);
  const Division block = split(index, map.block_out(map.formula));
  Origin origin = through_block(map, block.remainder);
  if (origin.source == block.remainder && map.block_in(map.formula) == map.block_out(map.formula)) {
    origin.source = index;
  } else if (origin.source) {
    *origin.source += block.quotient * map.block_in(map.formula);
  }
  return origin;
}

Index Tracer::place_of(std::span<const Dimension> digits, bool fixed_part, const Index& index) {
  if (fixed_part) below(split(index, 2).remainder, 1);
  Index place, rest = index;
  for (const Dimension& digit : digits.first(digits.size() - 1)) {
    const Division division = split(rest, digit.extent);
    place += division.remainder * digit.stride;
    rest = division.quotient;
  }
  return place + rest * digits.back().stride;
}

Origin Tracer::through_block(const Factor& map, const Index& index) {
  const Formula& f = map.formula;
  if (f.is<spl::DirectSum>()) return through_sum(map, index);
  if (f.is<spl::Pack>() || f.is<spl::Unpack>()) {
    // The part is the lowest digit of complex data, and stands above I(right) in real data.
    if (map.right == 1) return {index};
    const Size pair = 2 * map.right;
    const Division value = split(index, pair);
    const Access within =
        source_row(stride(pair, f.is<spl::Pack>() ? map.right : 2), value.remainder);
    return {value.quotient * pair + within.value()};
  }
  const Size row_length = map.right * parts_of(map.domain);
  const Division row = split(index, row_length);
  if (const auto* fold = f.as<spl::Fold>()) {
    const auto [bin, conjugated] =
        fold->transposed ? bin_of(*fold, row.quotient) : column_of(*fold, row.quotient);
    if (!bin) return {};
    return {*bin * row_length + row.remainder, conjugated ? on_imaginary_part(index, -1) : Scale{}};
  }
  const Access source = source_row(f, row.quotient);
  if (!source) return {};
  return {*source * row_length + row.remainder};
}

Origin Tracer::through_sum(const Factor& map, const Index& index) {
  const std::vector<Formula>& summands = map.formula.operands();
  Size first_in = 0, first_out = 0;
  std::size_t i = 0;
  for (; i + 1 < summands.size() && !below(index, first_out + map.block_out(summands[i])); ++i) {
    first_in += map.block_in(summands[i]);
    first_out += map.block_out(summands[i]);
  }
  if (failed_) return {};

  Origin origin{index - first_out};
  for (auto factor = map.parts[i].rbegin(); factor != map.parts[i].rend(); ++factor) {
    const Origin earlier = trace(*factor, origin.source.value());
    // A reversed index map is traced in the other order.
    if (!may_merge(earlier.scale, origin.scale) || !may_merge(origin.scale, earlier.scale))
      failed_ = true;
    if (!earlier.source || failed_) return {};
    origin.source = earlier.source;
    origin.scale *= earlier.scale;
  }
  origin.source = origin.source.value() + first_in;
  return origin;
}

Access Tracer::source_row(const Formula& gather, const Index& row) {
  const Size n = gather.rows();
  if (const auto* node = gather.as<spl::Stride>()) {
    const Division digits = split(row, n / node->stride);
    return digits.remainder * node->stride + digits.quotient;
  }
  if (gather.is<spl::Reversal>()) return Index(n - 1) - row;
  if (const auto* node = gather.as<spl::Rotation>()) {
    return row - node->shift + (below(row, node->shift) ? n : 0);
  }
  if (const auto* node = gather.as<spl::Resize>()) {
    if (n <= gather.cols()) return row + node->first;
    const bool is_kept = !below(row, node->first) && below(row, node->first + gather.cols());
    return is_kept ? Access(row - node->first) : Access();
  }
  if (gather.is<spl::Ones>()) return Index(0);
  if (gather.is<spl::Permutation>()) return index_of({Opaque::Kind::Lookup, row, n, 0, gather});
  if (const auto* node = gather.as<spl::Powers>()) {
    if (node->transposed) return index_of(Opaque::logarithm(row, n, node->generator));
    return below(row, n - 1) ? index_of({Opaque::Kind::Power, row, n, node->generator}) : Index(0);
  }
  if (const auto* node = gather.as<spl::Residues>()) {
    const Size m = node->m, k = n / m;
    if (!node->transposed) {
      const Division digits = split(row, m);
      return divide(digits.quotient * node->outer + digits.remainder * node->inner, n).remainder;
    }
    // By the Chinese remainder theorem. Other inverses are followed forwards, as scatters.
    if (node->outer % m == 0 && node->inner % k == 0 && std::gcd(k, m) == 1) {
      return divide(row * inverse_mod(node->outer % k, k), k).remainder * m +
             divide(row * inverse_mod(node->inner % m, m), m).remainder;
    }
  }
  failed_ = true;
  return std::nullopt;
}

Tracer::Folded Tracer::column_of(const spl::Fold& fold, const Index& bin) {
  const Size h = bins_of(fold.m);
  const Division digits = split(bin, fold.m);
  if (below(digits.remainder, h)) return {digits.quotient * h + digits.remainder, false};
  return {(Index(fold.k - 1) - digits.quotient) * h + fold.m - digits.remainder, true};
}

Tracer::Folded Tracer::bin_of(const spl::Fold& fold, const Index& column) {
  const Size n = fold.k * fold.m;
  const Division digits = split(column, bins_of(fold.m));
  const Index bin = digits.quotient * fold.m + digits.remainder;
  if (below(bin, bins_of(n))) return {bin, false};
  // The first column, and the last for an even m, hold their own mirror images.
  if (below(digits.remainder, 1) || !below(digits.remainder * 2, fold.m)) return {};
  return {Index(n) - bin, true};
}

Scale Tracer::on_imaginary_part(const Index& index, int factor) {
  return {below(split(index, 2).remainder, 1) ? 1 : factor};
}

Scale Tracer::diagonal_at(const Factor& map, const Index& index) {
  const Formula& f = map.formula;
  if (const auto* node = f.as<spl::Scaled>()) return {node->factor.value()};
  if (f.is<spl::Conjugate>()) return on_imaginary_part(index, -1);
  if (f.is<spl::RealPart>()) return on_imaginary_part(index, 0);
  const Index within = map.left == 1 ? index : split(index, map.block_out(f)).remainder;
  const Index row = split(within, map.right * parts_of(map.domain)).quotient;
  Scale scale;
  if (const auto* twiddle = f.as<spl::Twiddle>()) {
    const Division digits = split(row, twiddle->m);
    scale *= Scale::Root{twiddle->order, digits.quotient * centred(twiddle->root, twiddle->order),
                         digits.remainder};
  } else if (const auto* phase = f.as<spl::Phase>()) {
    const Size order = phase->order;
    scale *= Scale::Root{order, phase->constant, 1};
    scale *= Scale::Root{
        order, row * centred(phase->quadratic, order) + centred(phase->linear, order), row};
  } else {
    scale *= Scale::Entry{f, row};
  }
  return scale;
}

Division Tracer::split(const Index& index, Size divisor) {
  Division division = divide(index, divisor);
  if (!wish_ && !failed_) wish_ = division.wish;
  return division;
}

bool Tracer::below(const Index& index, Size bound) {
  if (index.highest() < bound || index.lowest() >= bound) return index.highest() < bound;
  if (!wish_ && !failed_) wish_ = cut_at(index, bound);
  failed_ = true;
  return true;
}

std::optional<Factor> reversed(const Factor& map) {
  if (scales_only(map)) return map;
  if (is_sum_of_two(map.formula)) return std::nullopt;
  const bool selects = is_gather(map.formula) || map.formula.is<spl::Fold>();
  if (selects && map.formula.rows() > map.formula.cols()) return std::nullopt;
  Factor result = map;
  result.domain = map.output_domain();
  for (Chain& chain : result.parts) {
    std::ranges::reverse(chain);
    for (Factor& factor : chain) {
      std::optional<Factor> back = reversed(factor);
      if (!back) return std::nullopt;
      factor = std::move(*back);
    }
  }
  // Of a direct sum only the sizes are read; its scale factors are those in the parts.
  result.formula = adjoint(map.formula);
  return result;
}

}  // namespace volute
