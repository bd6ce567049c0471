// Times the planning and the execution of libvolute_fftw beside FFTW's, on seeded random problems.
//   bench_fftw LIBRARY [estimate|measure|patient [any|smooth [COUNT [SEED]]]]

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <stdexcept>

#include "timing.hpp"

namespace {

struct Transforms {
  bool single;
  /// The ending of the planner's name.
  std::string family;
  std::vector<int> extents;
  int kind;
  int count;
  bool in_place;

  [[nodiscard]] int points() const {
    return std::accumulate(extents.begin(), extents.end(), 1, std::multiplies<>());
  }
};

bool is_smooth(int n) {
  for (const int prime : {2, 3, 5, 7}) {
    while (n % prime == 0) n /= prime;
  }
  return n == 1;
}

/// The points of all transforms together are spread evenly over the octaves from 16 to 65536.
Transforms draw(std::mt19937& dice, bool smooth) {
  const auto below = [&](int n) { return static_cast<int>(dice() % n); };
  Transforms drawn{below(2) == 0,
                   std::array{"dft", "dft", "dft_r2c", "dft_c2r", "r2r"}.at(below(5)),
                   {},
                   below(11),
                   1,
                   below(4) == 0};
  double points = std::exp2(4 + below(12001) / 1000.0);
  if (below(4) == 0 && points > 256) points /= drawn.count = 2 + below(31);
  for (int rank = points < 64 ? 1 : std::array{1, 1, 1, 1, 2, 2, 3}.at(below(7)); rank > 0;
       --rank) {
    const double spread = rank > 1 ? 0.7 + below(61) / 100.0 : 1;
    int n = std::max(2, static_cast<int>(std::pow(points, 1.0 / rank) * spread));
    while (smooth && !is_smooth(n)) --n;
    drawn.extents.push_back(n);
    points /= n;
  }
  return drawn;
}

class Library {
 public:
  explicit Library(const std::string& file) : handle_(dlopen(file.c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) throw std::runtime_error(dlerror());
  }

  template <class Result, class... Arguments>
  auto function(const Transforms& job, const std::string& name) const {
    return reinterpret_cast<Result (*)(Arguments...)>(
        dlsym(handle_, ((job.single ? "fftwf_" : "fftw_") + name).c_str()));
  }

  void* plan(const Transforms& job, void* in, void* out, unsigned flags) const {
    const int points = job.points(), last = job.extents.back(),
              bins = points / last * (last / 2 + 1), reals = job.in_place ? 2 * bins : points;
    const bool r2c = job.family == "dft_r2c", c2r = job.family == "dft_c2r";
    const auto call = [&](auto... more) {
      return function<void*, int, const int*, int, void*, int*, int, int, void*, int*, int, int,
                      decltype(more)...>(job, "plan_many_" + job.family)(
          static_cast<int>(job.extents.size()), job.extents.data(), job.count, in, nullptr, 1,
          r2c   ? reals
          : c2r ? bins
                : points,
          out, nullptr, 1,
          r2c   ? bins
          : c2r ? reals
                : points,
          more...);
    };
    const std::vector<int> kinds(job.extents.size(), job.kind);
    return r2c || c2r            ? call(flags)
           : job.family == "dft" ? call(-1, flags)
                                 : call(kinds.data(), flags);
  }

 private:
  void* handle_;
};

/// Ours first, and then FFTW's.
struct Times {
  std::array<double, 2> planning;
  std::array<double, 2> execution;
};

Times time_both(const Transforms& job, const std::array<const Library*, 2>& both, unsigned flags) {
  std::vector<Line> in(static_cast<std::size_t>(job.points() * job.count)), out(in.size());
  Times times{};
  std::array<void*, 2> plans{};
  const auto run_of = [&](std::size_t i) {
    return [execute = both.at(i)->function<void, void*>(job, "execute"), plan = plans.at(i)] {
      execute(plan);
    };
  };
  for (std::size_t i = 0; i < 2; ++i) {
    times.planning.at(i) = seconds_for([&] {
      plans.at(i) = both.at(i)->plan(job, in.data(), job.in_place ? in.data() : out.data(), flags);
    });
  }
  // Zeros stay zeros, however often a transform overwrites its input.
  std::ranges::fill(in, Line());
  std::ranges::copy(race(std::vector{run_of(0), run_of(1)}), times.execution.begin());
  for (std::size_t i = 0; i < 2; ++i)
    both.at(i)->function<void, void*>(job, "destroy_plan")(plans.at(i));
  return times;
}

double median_of(std::vector<double> all) {
  std::ranges::sort(all);
  return all[all.size() / 2];
}

}  // namespace

int main(int count, char** words) try {
  const auto word = [&](int i, const char* usual) {
    return std::string(i < count ? words[i] : usual);
  };
  const Library ours(word(1, "libvolute_fftw.so")), doubles("libfftw3.so.3"),
      singles("libfftw3f.so.3");
  const unsigned flags =
      std::map<std::string, unsigned>{{"estimate", 64}, {"measure", 0}, {"patient", 32}}.at(
          word(2, "estimate"));
  std::mt19937 dice(std::stoul(word(5, "1")));
  std::array<std::vector<double>, 2> planning;
  std::vector<double> speeds;
  for (int i = std::stoi(word(4, "200")); i > 0; --i) {
    const Transforms job = draw(dice, word(3, "any") == "smooth");
    const auto [planned, executed] =
        time_both(job, {&ours, job.single ? &singles : &doubles}, flags);
    for (std::size_t side = 0; side < 2; ++side) planning.at(side).push_back(planned.at(side));
    speeds.push_back(executed[1] / executed[0]);
    fmt::print(
        "{} {:7} {:2} {:14} x{:<2} {:8}  plans in {:7.1f} ms, FFTW in {:7.1f}; runs in {:8.2f} us, "
        "speed {:.2f}\n",
        job.single ? "f32" : "f64", job.family, job.family == "r2r" ? std::to_string(job.kind) : "",
        fmt::format("{}", fmt::join(job.extents, "x")), job.count, job.in_place ? "in place" : "",
        1e3 * planned[0], 1e3 * planned[1], 1e6 * executed[0], speeds.back());
  }
  double logarithms = 0;
  for (const double speed : speeds) logarithms += std::log(speed);
  fmt::print("speed: geometric mean {:.2f}, median {:.2f}, worst {:.2f}\n",
             std::exp(logarithms / static_cast<double>(speeds.size())), median_of(speeds),
             std::ranges::min(speeds));
  for (std::size_t side = 0; side < 2; ++side) {
    const std::vector<double>& all = planning.at(side);
    fmt::print("{} planning: median {:.2f} ms, longest {:.0f} ms, in all {:.2f} s\n",
               side == 0 ? "our" : "FFTW's", 1e3 * median_of(all), 1e3 * std::ranges::max(all),
               std::accumulate(all.begin(), all.end(), 0.0));
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
