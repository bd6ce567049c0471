#include "rewrite/ranks/kernels.hpp"

#include <algorithm>
#include <bit>

#include "formula/spl/constructors.hpp"
#include "formula/spl/transforms.hpp"

namespace volute {
namespace {

/// Short lines fill a tile of this size, which stays near the core with its results.
constexpr Size usual_tile_bytes = Size{64} << 10;
/// Columns are gathered in runs. Those of long columns are this long, or at least a cache line if
/// the tile would be too large.
constexpr Size usual_run_bytes = 512, shortest_run_bytes = 64;
constexpr Size most_tile_bytes = Size{4} << 20;
/// A tile is at most this part of the array, so that it adds little to a rank's scratch.
constexpr Size least_tiles = 16;

Size floor_power_of_two(Size n) {
  return static_cast<Size>(std::bit_floor(static_cast<std::uint64_t>(std::max<Size>(n, 1))));
}

}  // namespace

Size lines_in_tile(const Lines& lines, Precision precision) {
  const Size value_bytes = parts_of(lines.domain) * bytes_of(precision);
  Size count = usual_tile_bytes / value_bytes / lines.length;
  if (!lines.are_rows) {
    const Size run =
        std::clamp(most_tile_bytes / lines.length, shortest_run_bytes, usual_run_bytes);
    count = std::max(count, run / value_bytes);
  }
  // Even a small array gives a tile the lines to fill a vector.
  const Size for_vectors = std::min({lines.count, shortest_run_bytes / value_bytes,
                                     usual_tile_bytes / value_bytes / lines.length});
  const Size most = std::max(lines.count / least_tiles, for_vectors);
  return floor_power_of_two(std::min({count, most, max_values / lines.length}));
}

Formula tile_formula(const Lines& lines, Size count) {
  Formula tile = identity(lines.length * count);
  const auto then = [&](const Formula& next) {
    tile = tile.is<spl::Identity>() ? next : next * tile;
  };
  for (const LineFactor& factor : lines.factors) {
    std::visit(
        Overloaded{
            [&](const Formula& each) {
              then(count == 1       ? each
                   : lines.are_rows ? tensor(identity(count), each)
                                    : tensor(each, identity(count)));
            },
            [&](const Scalar& number) { tile = scaled(number, tile); },
            [&](const WholeDiagonal& whole) {
              const auto& node = *whole.formula.as<spl::RunTimeDiagonal>();
              const Formula part = diagonal({node.entries.name, node.entries.domain, tile.rows()});
              then(node.conjugated ? adjoint(part) : part);
            }},
        factor);
  }
  const bool takes_pairs =
      lines.domain == Domain::Complex && tile.linearity() == Linearity::RealMatrix;
  return takes_pairs ? tensor(tile, identity(2)) : tile;
}

bool is_small_plane(Size values, Size planes, Precision precision) {
  return 2 * values * bytes_of(precision) <=
         (planes < least_tiles ? usual_tile_bytes : most_tile_bytes);
}

Formula plane_formula(const Formula& columns, const Formula& rows) {
  const std::optional<spl::Transform> first = as_transform(columns), last = as_transform(rows);
  if (first && last && !is_lapped(last->family) && first->family == leading_family(last->family))
    return transform(last->family, {first->extents.front(), last->extents.front()});
  if (rows.linearity() != Linearity::OverReals || columns.linearity() == Linearity::RealMatrix)
    return tensor(columns, rows);
  const Formula each_row = tensor(identity(columns.rows()), rows);
  return rows.shape().output == Domain::Complex ? tensor(columns, identity(rows.rows())) * each_row
                                                : each_row * tensor(columns, identity(rows.cols()));
}

}  // namespace volute
