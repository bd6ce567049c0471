#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "formula/spl/transforms.hpp"
#include "tests/support/fftw_problems.hpp"

namespace volute::test {
namespace {

constexpr unsigned fftw_preserve_input = 16, fftw_estimate = 64;

class ProblemDrawer {
  using enum FftwProblem::Kind;
  using enum FftwProblem::Planner;

 public:
  explicit ProblemDrawer(Random& random) : random_(random) {}

  FftwProblem draw(Size points) {
    p_.precision = random_.one_in(2) ? Precision::F64 : Precision::F32;
    p_.kind = random_.among<FftwProblem::Kind>({Dft, Dft, R2c, C2r, R2r, R2r});
    p_.planner = random_.among<FftwProblem::Planner>({Basic, ByRank, Many, Many, Guru, Guru64,
                                                      p_.kind == R2r ? Guru : Split,
                                                      p_.kind == R2r ? Guru64 : Split64});
    p_.sign = p_.is_split() || random_.one_in(2) ? -1 : 1;
    p_.flags = fftw_estimate | (random_.one_in(8) ? fftw_preserve_input : 0);
    p_.in_place = random_.one_in(3);
    draw_extents(points);
    if (p_.planner <= Many) {
      embed();
    } else {
      scatter();
    }
    spoil();
    return p_;
  }

 private:
  [[nodiscard]] bool halves() const { return p_.kind == R2c || p_.kind == C2r; }

  /// Only then may inputs overlap.
  [[nodiscard]] bool keeps_input() const {
    return !p_.in_place &&
           (p_.kind == Dft || p_.kind == R2c || (p_.flags & fftw_preserve_input) != 0);
  }

  [[nodiscard]] Size extent_of(std::size_t axis, int side) const {
    const Size n = p_.dims[axis].n;
    return halves() && axis + 1 == p_.dims.size() && p_.is_complex(side) ? bins_of(n) : n;
  }

  static std::ptrdiff_t& stride_of(IoDim& dim, int side) { return side == 0 ? dim.in : dim.out; }

  void draw_extents(Size points) {
    const Size rank = p_.planner == ByRank ? random_.between(1, 3)
                                           : random_.among<Size>({0, 1, 1, 1, 1, 2, 2, 3, 4});
    const Size loops = p_.planner < Many ? 0 : p_.planner == Many ? 1 : random_.between(0, 3);
    for (Size i = 0; i < loops; ++i) {
      p_.loops.push_back({random_.among<Size>({1, 2, 3, 4, 5, 8, 17, rank == 0 ? 40 : 2}), 0, 0});
      points = std::max<Size>(points / p_.loops.back().n, 8);
    }
    for (Size left = rank; left > 0; --left) {
      const auto most = static_cast<Size>(std::pow(points, 1.0 / static_cast<double>(left)) + 1);
      const Size n = random_.one_in(3)   ? random_.between(1, std::min<Size>(most, 9))
                     : random_.one_in(2) ? random_.between(1, most)
                                         : round_up(random_.between(1, most), 4);
      p_.dims.push_back({n, 0, 0});
      p_.kinds.push_back(static_cast<int>(random_.between(0, 10)));
      points = std::max<Size>(points / n, 1);
    }
  }

  /// The layouts of the basic and the advanced planners.
  void embed() {
    const bool advanced = p_.planner == Many, padded = p_.in_place && halves();
    struct Style {
      Size stride, gap;
      bool embeds, interleaves;
    } style{};
    for (int side = 0; side < 2; ++side) {
      if (side == 0 || (!padded && (!p_.in_place || random_.one_in(5))))
        style = advanced
                    ? Style{random_.among<Size>({1, 1, 1, 2, 3, -1, -2}), random_.between(0, 2),
                            random_.one_in(2), !padded && random_.one_in(3)}
                    : Style{1, 0, false, false};
      const Size count = advanced ? p_.loops[0].n : 1;
      Size step = style.interleaves ? style.stride * count : padded ? 1 : style.stride;
      std::vector<int> rooms(p_.dims.size());
      for (Size i = count_of(p_.dims) - 1; i >= 0; --i) {
        const bool has_bins = padded && i + 1 == count_of(p_.dims);
        const Size room = (has_bins ? bins_of(p_.dims[i].n) : extent_of(i, side)) +
                          (style.embeds ? style.gap : 0);
        rooms[i] = static_cast<int>(has_bins && !p_.is_complex(side) ? 2 * room : room);
        stride_of(p_.dims[i], side) = std::exchange(step, step * rooms[i]);
      }
      if (padded && p_.dims.empty() && !p_.is_complex(side)) step = 2;
      if (advanced) stride_of(p_.loops[0], side) = style.interleaves ? style.stride : step;
      if (style.embeds) (side == 0 ? p_.in_embed : p_.out_embed) = rooms;
    }
    // Overlapping frames.
    if (advanced && keeps_input() && random_.one_in(6)) p_.loops[0].in /= random_.between(2, 9);
  }

  /// Those of the guru planners: the dimensions nest in any order, with gaps and in any direction.
  void scatter() {
    const bool padded = p_.in_place && halves(),
               transposes = p_.in_place && !padded && random_.one_in(3);
    if (p_.is_split() && random_.one_in(3))
      p_.parts =
          random_.one_in(2) || halves() ? FftwProblem::Parts::After : FftwProblem::Parts::Before;
    const Size rank = count_of(p_.dims), count = rank + count_of(p_.loops);
    const auto dim = [&](Size i) -> IoDim& { return i < rank ? p_.dims[i] : p_.loops[i - rank]; };
    for (int side = 0; side < (p_.in_place && !transposes ? 1 : 2); ++side) {
      std::vector<Size> order(count);
      std::iota(order.begin(), order.end(), 0);
      std::reverse(order.begin(), order.begin() + rank);
      for (Size i = padded && rank > 0 ? 1 : 0, shuffles = random_.between(0, 1);
           shuffles > 0 && i < count; ++i)
        std::swap(order[i], order[random_.between(i, count - 1)]);
      const bool dense = transposes || random_.one_in(2);
      Size step = dense || padded ? 1 : random_.between(1, 3);
      const Size unit = p_.parts != FftwProblem::Parts::Apart && p_.is_complex(side) ? 2 : 1;
      for (const Size i : order) {
        const bool has_bins = padded && i + 1 == rank;
        const Size stride = !dense && !has_bins && random_.one_in(4) ? -step : step;
        stride_of(dim(i), side) = stride * unit;
        if (p_.in_place && !transposes) share_stride(dim(i), stride, has_bins);
        step *= has_bins && !(p_.is_split() && p_.parts == FftwProblem::Parts::Apart)
                    ? bins_of(dim(i).n)
                : i < rank && !has_bins ? extent_of(i, side)
                                        : dim(i).n;
        step += dense ? 0 : random_.between(0, 2);
      }
    }
    if (keeps_input() && count > 0 && random_.one_in(10))
      dim(random_.between(0, count - 1)).in /= 3;
  }

  /// In place, gives both sides of a dimension the same stride, in complex values.
  void share_stride(IoDim& dim, Size stride, bool has_bins) const {
    const bool apart = p_.is_split() && p_.parts == FftwProblem::Parts::Apart;
    for (int side = 0; side < 2; ++side) {
      const bool doubled = p_.is_complex(side) ? p_.is_split() : halves() && !has_bins;
      stride_of(dim, side) = doubled && !apart ? 2 * stride : stride;
    }
  }

  /// Sizes that mean nothing, or that there is nothing to do.
  void spoil() {
    if (!p_.dims.empty() && random_.one_in(60)) p_.dims[0].n = random_.between(-1, 0);
    if (!p_.loops.empty() && random_.one_in(30)) p_.loops[0].n = random_.between(-1, 0);
  }

  Random& random_;
  FftwProblem p_;
};

}  // namespace

std::string FftwProblem::text() const {
  const auto list = [](const std::vector<IoDim>& all) {
    std::string words;
    for (const auto& [n, in, out] : all) words += fmt::format(" {}:{}:{}", n, in, out);
    return words;
  };
  return fmt::format(
      "{} {} {}, sign {}, flags {}, in place {}, parts {}, kinds [{}], dims{}, loops{}",
      name_of(precision),
      std::array{"basic", "by rank", "many", "guru", "guru64", "split", "split64"}.at(
          static_cast<std::size_t>(planner)),
      std::array{"dft", "r2c", "c2r", "r2r"}.at(static_cast<std::size_t>(kind)), sign, flags,
      in_place, static_cast<int>(parts), fmt::join(kinds, ", "), list(dims), list(loops));
}

FftwProblem random_fftw_problem(Random& random, Size points) {
  return ProblemDrawer(random).draw(points);
}

}  // namespace volute::test
