#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "explorer/pictures.hpp"
#include "explorer/svg.hpp"
#include "formula/error.hpp"
#include "formula/reference/matrix.hpp"
#include "formula/text/notation.hpp"

namespace volute {
namespace {

constexpr double picture_margin = 16;
constexpr double sign_width = 26;
constexpr double usual_side = 128;
constexpr double row_width = 1200;

/// The colours are relative to the largest entry.
void draw_matrix(const DenseMatrix& matrix, double x, double y, double cell, Svg& svg) {
  Real largest = 0;
  for (const Complex& entry : matrix.entries) largest = std::max(largest, abs(entry));
  std::map<std::string, std::string> paths;
  for (Size i = 0; i < count_of(matrix.entries); ++i) {
    if (abs(matrix.entries[i]) > 1e-15 * largest)
      paths[Svg::colour_of(matrix.entries[i] / largest)] +=
          fmt::format("M{} {}h1v1h-1z", i % matrix.cols, i / matrix.cols);
  }
  svg.element(
      fmt::format("<g transform='translate({:.0f} {:.0f}) scale({})' shape-rendering='crispEdges'>",
                  x, y, cell));
  svg.element(
      fmt::format("<rect width='{}' height='{}' fill='#f3f3f3'/>", matrix.cols, matrix.rows));
  for (const auto& [colour, path] : paths)
    svg.element(fmt::format("<path fill='{}' d='{}'/>", colour, path));
  svg.element("</g>");
}

std::string caption_of(const Formula& formula) {
  constexpr double widest = 260;
  const std::string text = unicode_text(formula);
  return Svg::width_of(text) <= widest ? text
                                       : fmt::format("{} by {}", formula.rows(), formula.cols());
}

}  // namespace

std::string factors_picture(const Formula& whole, const std::vector<Formula>& factors) {
  std::vector<Formula> shown{whole};
  if (factors.size() > 1) shown.insert(shown.end(), factors.begin(), factors.end());
  std::vector<DenseMatrix> matrices;
  Size tallest = 1, longest = 1, entries = 0;
  for (const Formula& formula : shown) {
    const DenseMatrix& matrix = matrices.emplace_back(formula);
    tallest = std::max(tallest, matrix.rows);
    longest = std::max({longest, matrix.rows, matrix.cols});
    entries += count_of(matrix.entries);
    if (entries > 8 * max_shown_entries)
      throw BadInput("the factors have too many entries to draw", "look at a smaller size");
  }

  const double cell = std::clamp(std::floor(usual_side / static_cast<double>(longest)), 1.0, 24.0),
               height = std::max(cell * static_cast<double>(tallest), 80.0);
  Svg svg;
  double x = picture_margin, y = picture_margin, right = 0;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    const std::string caption = caption_of(shown[i]);
    const double side = cell * static_cast<double>(matrices[i].cols),
                 width = std::max(side, Svg::width_of(caption));
    if (i > 1 && x + width > row_width) {
      x = picture_margin + sign_width;
      y += height + 44;
    }
    if (i > 0) svg.text(x - sign_width / 2, y + height / 2 + 4, i == 1 ? "=" : "·");
    draw_matrix(matrices[i], x + (width - side) / 2,
                y + (height - cell * static_cast<double>(matrices[i].rows)) / 2, cell, svg);
    svg.text(x + width / 2, y + height + 20, caption);
    x += width + sign_width;
    right = std::max(right, x);
  }
  svg.phase_wheel(right + 36, picture_margin + height / 2);
  return svg.finish(right + 90, y + height + 36);
}

}  // namespace volute
