#include "rewrite/ranks/kernels.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "formula/spl/constructors.hpp"
#include "formula/spl/transforms.hpp"

namespace volute {
namespace {

Size knob(const char* name, Size usual) {
  const char* t = std::getenv(name);
  return t ? std::atol(t) : usual;
}

/// A tile and its results stay in the second cache.
const Size most_tile_bytes = knob("K_TILE", Size{256} << 10);
/// Short rows go in batches of this size, which fill vectors and stay in the first cache.
const Size row_tile_bytes = knob("K_ROWS", Size{16} << 10);
/// Columns are gathered in runs of at least a cache line. Past the longer, little is gained.
const Size shortest_run_bytes = 64, longest_run_bytes = knob("K_RUN", 512);
const Size most_plane_bytes = knob("K_PLANE", Size{2} << 20);

Size floor_power_of_two(Size n) {
  return static_cast<Size>(std::bit_floor(static_cast<std::uint64_t>(std::max<Size>(n, 1))));
}

}  // namespace

Size lines_in_tile(const Lines& lines, Precision precision) {
  const Size value_bytes = parts_of(lines.domain) * bytes_of(precision);
  const Size count = lines.are_rows ? row_tile_bytes / value_bytes / lines.length
                                    : std::clamp(most_tile_bytes / lines.length, shortest_run_bytes,
                                                 longest_run_bytes) /
                                          value_bytes;
  return floor_power_of_two(std::min({count, lines.count, max_values / lines.length}));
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

bool is_small_plane(Size values, Precision precision) {
  return 2 * values * bytes_of(precision) <= most_plane_bytes;
}

Formula plane_formula(const Formula& columns, const Formula& rows) {
  const std::optional<spl::Transform> first = as_transform(columns), last = as_transform(rows);
  if (first && last && !is_lapped(last->family) &&
      first->family == (last->family == Family::Rdft    ? Family::Dft
                        : last->family == Family::Irdft ? Family::Idft
                                                        : last->family))
    return transform(last->family, {first->extents.front(), last->extents.front()});
  if (rows.linearity() != Linearity::OverReals || columns.linearity() == Linearity::RealMatrix)
    return tensor(columns, rows);
  const Formula each_row = tensor(identity(columns.rows()), rows);
  return rows.shape().output == Domain::Complex ? tensor(columns, identity(rows.rows())) * each_row
                                                : each_row * tensor(columns, identity(rows.cols()));
}

}  // namespace volute
