#include "driver/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

namespace volute {
namespace {

/// They stay apart for readers who confuse red and green.
constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};
constexpr double top = 64;
constexpr double bottom = 340;
constexpr std::size_t most_dots = 300;

/// Maps a range of values to a range of the picture.
struct PlotAxis {
  double first;
  double last;
  double from;
  double to;
  bool logarithmic = false;

  [[nodiscard]] double at(double value) const {
    const auto scale = [&](double x) { return logarithmic ? std::log(x) : x; };
    return from + (to - from) * (scale(value) - scale(first)) / (scale(last) - scale(first));
  }

  /// A few round values within the range.
  [[nodiscard]] std::vector<double> ticks() const {
    double step = std::pow(10, std::floor(std::log10((last - first) / 6)));
    for (const double factor : {2.0, 2.5, 2.0}) step *= (last - first) / step > 7 ? factor : 1;
    std::vector<double> values;
    if (logarithmic && last > 6 * first) {
      for (auto power = static_cast<int>(std::ceil(std::log2(first))); power <= std::log2(last);
           ++power)
        values.push_back(std::exp2(power));
    } else {
      for (auto i = static_cast<Size>(std::ceil(first / step)); i <= static_cast<Size>(last / step);
           ++i)
        values.push_back(static_cast<double>(i) * step);
    }
    return values;
  }
};

std::string text(double x, double y, std::string_view words, std::string_view anchor = "middle",
                 std::string_view colour = "#222") {
  std::string safe;
  for (const char c : words) safe += c == '&' ? "&amp;" : c == '<' ? "&lt;" : std::string(1, c);
  return fmt::format("<text x='{:.0f}' y='{:.0f}' text-anchor='{}' fill='{}'>{}</text>\n", x, y,
                     anchor, colour, safe);
}

std::string panel(const PlotAxis& x, const PlotAxis& y, std::string_view heading) {
  std::string svg = text(x.from, top - 12, heading, "start");
  for (const double tick : y.ticks()) {
    svg += fmt::format("<path d='M{} {:.1f}H{}' stroke='#ddd'/>\n", x.from, y.at(tick), x.to) +
           text(x.from - 6, y.at(tick) + 4, fmt::format("{:.4g}", tick), "end");
  }
  return svg + fmt::format("<path d='M{} {}V{}H{}' stroke='#222' fill='none'/>\n", x.from, top,
                           bottom, x.to);
}

/// The first trial of a search is the default.
double relative(const Trial& trial, const SearchResult& result) {
  return (trial.cost + 1e-30) / (result.history.front().cost + 1e-30);
}

std::string best_so_far(const SearchResult& result, const PlotAxis& x, const PlotAxis& y,
                        std::string_view colour) {
  std::string path = fmt::format("M{:.1f} {:.1f}", x.at(0), y.at(1));
  double best = 1;
  for (const Trial& trial : result.history) {
    if (relative(trial, result) >= best) continue;
    best = relative(trial, result);
    path += fmt::format("H{:.1f}V{:.1f}", x.at(trial.seconds), y.at(best));
  }
  return fmt::format("<path d='{}H{:.1f}' stroke='{}' stroke-width='2' fill='none'/>\n", path,
                     x.at(result.seconds), colour);
}

/// A dot for each candidate, or for an even sample of them, from left to right as they were tried.
std::string spread(const SearchResult& result, const PlotAxis& x, const PlotAxis& y,
                   std::string_view colour) {
  const std::size_t count = result.history.size(), dots = std::min(count, most_dots);
  std::string path;
  for (std::size_t i = 0; i < dots; ++i) {
    const Trial& trial = result.history[i * count / dots];
    path += fmt::format("M{:.0f} {:.0f}h0",
                        x.at((static_cast<double>(i) + 0.5) / static_cast<double>(dots)),
                        y.at(relative(trial, result)));
  }
  return fmt::format(
      "<path d='{}' stroke='{}' stroke-width='3' stroke-linecap='round' opacity='.7'/>\n", path,
      colour);
}

/// The cost of the wisdom's best entry relative to the default's, in the final of a search.
std::optional<double> reference_of(const SearchResult& result) {
  const auto titled = [&](std::string_view title) {
    return std::ranges::find_if(result.finalists, [&](const Trial& each) {
      return std::ranges::find(each.titles, title) != each.titles.end();
    });
  };
  const auto reference = titled("wisdom"), standard = titled("default");
  if (reference == result.finalists.end() || standard == result.finalists.end() ||
      standard->cost <= 0)
    return std::nullopt;
  return reference->cost / standard->cost;
}

}  // namespace

std::string plot_svg(const std::string& title, std::span<const SearchResult> results) {
  const std::optional<double> reference = reference_of(results.front());
  double lowest = std::min(1.0, reference.value_or(1)), highest = 1, seconds = 1e-3;
  for (const SearchResult& result : results) {
    seconds = std::max(seconds, result.seconds);
    for (const Trial& trial : result.history) {
      lowest = std::min(lowest, relative(trial, result));
      highest = std::max(highest, relative(trial, result));
    }
  }
  const PlotAxis time{0, seconds, 56, 420}, best{0.99 * lowest, 1.01, bottom, top};
  const PlotAxis columns{0, static_cast<double>(results.size()), 490, 860},
      all{0.95 * lowest, 1.05 * highest, bottom, top, true};

  std::string svg =
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 880 390' font-family='sans-serif' "
      "font-size='13'>\n"
      "<rect width='880' height='390' fill='#fff'/>\n" +
      text(440, 24, title + ": cost relative to the untimed default") +
      panel(time, best, "The best so far") +
      panel(columns, all, "The candidates, in the order tried") +
      text(time.at(seconds / 2), bottom + 38, "seconds of search");
  for (const double tick : time.ticks())
    svg += text(time.at(tick), bottom + 18, fmt::format("{:.4g}", tick));
  if (const double cost = reference.value_or(best.last); cost < best.last) {
    svg += fmt::format("<path d='M{} {:.1f}H{}' stroke='#222' stroke-dasharray='5 4'/>\n",
                       time.from, best.at(cost), time.to) +
           text(time.from + 6, best.at(cost) - 5, "wisdom", "start");
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::string_view colour = colours.at(i % colours.size());
    const PlotAxis column{0, 1, columns.at(static_cast<double>(i) + 0.1),
                          columns.at(static_cast<double>(i) + 0.9)};
    svg += best_so_far(results[i], time, best, colour) + spread(results[i], column, all, colour);
    svg += text(column.at(0.5), bottom + 18, name_of(results[i].strategy), "middle", colour) +
           text(column.at(0.5), bottom + 38, fmt::format("{} tried", results[i].history.size()));
  }
  return svg + "</svg>\n";
}

}  // namespace volute
