#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "explorer/pictures.hpp"
#include "explorer/svg.hpp"
#include "formula/error.hpp"
#include "formula/reference/matrix.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/text/notation.hpp"

namespace volute {
namespace {

constexpr Size most_wires = 256;
constexpr double wire_pitch = 26;
/// A label fits between two wires that are this far apart.
constexpr double track_pitch = 20;

struct Wire {
  Size from;
  Size to;
  Complex weight;
};

/// One layer of the diagram.
struct Column {
  Size inputs;
  Size outputs;
  std::vector<Wire> wires;

  /// Whether it only moves and scales values.
  [[nodiscard]] bool is_move() const {
    return std::ranges::adjacent_find(
               wires, [](const Wire& a, const Wire& b) { return a.to == b.to; }) == wires.end();
  }
  [[nodiscard]] bool is_plain() const {
    return std::ranges::all_of(wires, [](const Wire& wire) { return wire.weight == Complex(1); });
  }
  [[nodiscard]] bool is_straight() const {
    return std::ranges::all_of(wires, [](const Wire& wire) { return wire.from == wire.to; });
  }
  /// In a sum, a weight of -1 shows in the colour alone, and so do all those of a dense matrix.
  [[nodiscard]] bool is_labelled(const Wire& wire) const {
    return wire.weight != Complex(1) &&
           (is_move() || (wire.weight != Complex(-1) && count_of(wires) <= 2 * outputs));
  }
  [[nodiscard]] bool has_labels() const {
    return std::ranges::any_of(wires, [&](const Wire& wire) { return is_labelled(wire); });
  }
  /// How many wires lead to each output.
  [[nodiscard]] std::vector<Size> fan_in() const {
    std::vector<Size> counts(outputs);
    for (const Wire& wire : wires) ++counts[wire.to];
    return counts;
  }
};

Column column_of(const Formula& layer) {
  if (std::max(layer.rows(), layer.cols()) > most_wires)
    throw BadInput(fmt::format("a data-flow graph has at most {} values side by side", most_wires),
                   "look at a smaller size, or write the codelets to a .dot file");
  const DenseMatrix matrix(layer);
  Column column{matrix.cols, matrix.rows, {}};
  for (Size i = 0; i < count_of(matrix.entries); ++i) {
    if (matrix.entries[i] != Complex(0))
      column.wires.push_back({i % matrix.cols, i / matrix.cols, matrix.entries[i]});
  }
  return column;
}

/// In the order of application. Neighbouring permutations are one column, and so are neighbouring
/// diagonals.
std::vector<Column> columns_for(const Formula& expansion) {
  // Where the kind of the data changes, the wires are reals, and else whole values.
  const bool on_reals = expansion.linearity() == Linearity::OverReals;
  const std::vector<Formula> layers = layers_of(on_reals ? interleaved(expansion) : expansion);
  std::vector<Column> columns;
  Formula run = identity(1);
  for (auto layer = layers.rbegin(); layer != layers.rend(); ++layer) {
    const Column next = column_of(*layer);
    if (next.is_plain() && next.is_straight() && next.inputs == next.outputs &&
        count_of(next.wires) == next.inputs)
      continue;
    const auto alike = [&](const Column& last) {
      return last.is_move() && next.is_move() &&
             ((last.is_plain() && next.is_plain()) || (last.is_straight() && next.is_straight()));
    };
    const bool joins = !columns.empty() && alike(columns.back());
    run = joins ? *layer * run : *layer;
    if (joins) columns.pop_back();
    columns.push_back(joins ? column_of(run) : next);
  }
  if (columns.empty()) columns.push_back(column_of(layers.front()));
  return columns;
}

/// Removes the wires that carry zeros, and those that lead nowhere.
void prune_wires(std::vector<Column>& columns) {
  const auto sweep = [](auto first, auto last, Size Wire::*near, Size Wire::*far) {
    for (auto column = first; column + 1 != last; ++column) {
      std::set<Size> live;
      for (const Wire& wire : column->wires) live.insert(wire.*far);
      std::erase_if(column[1].wires, [&](const Wire& wire) { return !live.contains(wire.*near); });
    }
  };
  sweep(columns.begin(), columns.end(), &Wire::from, &Wire::to);
  sweep(columns.rbegin(), columns.rend(), &Wire::to, &Wire::from);
}

/// The heights of the values, and one more for the bottom. A value has room for the most tracks
/// that lead to it in any column.
std::vector<double> heights_for(const std::vector<Column>& columns) {
  std::vector<double> room(3, wire_pitch);
  for (const Column& column : columns) {
    room.resize(std::max({count_of(room), column.inputs, column.outputs}), wire_pitch);
    if (!column.has_labels()) continue;
    const std::vector<Size> tracks = column.fan_in();
    for (Size i = 0; i < column.outputs; ++i)
      room[i] = std::max(room[i], track_pitch * static_cast<double>(tracks[i]));
  }
  room.push_back(wire_pitch);
  std::vector<double> heights;
  double top = 17;
  for (const double each : room) {
    heights.push_back(top + each / 2);
    top += each;
  }
  return heights;
}

/// The widths of the three parts of a column. Wires cross in the first. In the second each runs
/// level on a track of its own, under its label. In the third, those of a sum meet again.
struct ColumnParts {
  double crossing = 0;
  double labels = 0;
  double meeting = 0;
};

ColumnParts parts_of_column(const Column& column, ExactForms& forms) {
  ColumnParts parts{.crossing = column.is_straight() && column.has_labels() ? 0.0 : 30.0};
  for (const Wire& wire : column.wires) {
    const auto distance = static_cast<double>(std::abs(wire.to - wire.from));
    if (distance > 0)
      parts.crossing = std::max(parts.crossing, std::round(18 * std::sqrt(distance) + 34));
    if (column.is_labelled(wire))
      parts.labels =
          std::max(parts.labels, std::round(Svg::width_of(forms.text_of(wire.weight)) + 18));
  }
  if (column.has_labels() && !column.is_move()) parts.meeting = 16;
  return parts;
}

/// Gives the column's width.
double draw_column(const Column& column, double x, const std::vector<double>& heights,
                   ExactForms& forms, Svg& svg) {
  const auto [crossing, labels, meeting] = parts_of_column(column, forms);
  const double end = x + crossing + labels + meeting;
  const std::vector<Size> tracks = column.fan_in();
  std::vector<Size> taken(column.outputs);
  std::map<std::string, std::string> paths;
  for (const Wire& wire : column.wires) {
    std::string& path = paths[Svg::colour_of(wire.weight / abs(wire.weight))];
    path += fmt::format("M{} {}", x, heights[wire.from]);
    const auto half_steps = static_cast<double>(2 * taken[wire.to]++ + 1 - tracks[wire.to]);
    const double track = heights[wire.to] + half_steps * track_pitch / 2;
    if (labels > 0 && crossing > 0) path += fmt::format("L{} {}", x + crossing, track);
    if (meeting > 0) path += fmt::format("L{} {}", end - meeting, track);
    path += fmt::format("L{} {}", end, heights[wire.to]);
    if (column.is_labelled(wire))
      svg.text(x + crossing + labels / 2, track - 5, forms.text_of(wire.weight));
  }
  for (const auto& [colour, path] : paths)
    svg.element(
        fmt::format("<path fill='none' stroke='{}' stroke-width='1.4' d='{}'/>", colour, path));
  for (std::size_t i = 1; i < column.wires.size(); ++i) {
    if (column.wires[i - 1].to == column.wires[i].to)
      svg.element(fmt::format("<circle cx='{}' cy='{}' r='3.5' fill='#222'/>", end,
                              heights[column.wires[i].to]));
  }
  return end - x;
}

}  // namespace

std::string flow_picture(const Formula& expansion) {
  std::vector<Column> columns = columns_for(expansion);
  prune_wires(columns);
  Svg svg;
  double x = 52;
  // A permutation at the start only says which input goes where.
  const Column first = columns.front();
  const bool reorders = columns.size() > 1 && first.is_move() && first.is_plain();
  if (reorders) columns.erase(columns.begin());
  const std::vector<double> heights = heights_for(columns);
  for (Size i = 0; i < (reorders ? count_of(first.wires) : first.inputs); ++i)
    svg.text(x - 8, heights[reorders ? first.wires[i].to : i] + 4,
             "x" + subscript(std::to_string(reorders ? first.wires[i].from : i)), "end");

  ExactForms forms(expansion.cols());
  for (const Column& column : columns) x += draw_column(column, x, heights, forms, svg);
  for (Size i = 0; i < columns.back().outputs; ++i)
    svg.text(x + 10, heights[i] + 4, "y" + subscript(std::to_string(i)), "start");
  svg.phase_wheel(x + 110, 56);
  svg.text(x + 110, 122, forms.legend());
  if (expansion.linearity() == Linearity::OverReals) svg.text(x + 110, 140, "a wire is one real");
  return svg.finish(x + 180, std::max(heights.back(), 152.0));
}

}  // namespace volute
