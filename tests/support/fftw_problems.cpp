#include "tests/support/fftw_problems.hpp"

#include <fmt/format.h>
#include "formula/reference/accuracy.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <sstream>

#include "formula/reference/evaluate.hpp"
#include "formula/spl/transforms.hpp"
#include "os/processes.hpp"
#include "tests/support/catch.hpp"

namespace volute::test {
namespace {

using Kind = FftwProblem::Kind;
using Planner = FftwProblem::Planner;

/// The real and the imaginary parts of the input, and then those of the output.
using FourPointers = std::array<void*, 4>;

/// The functions of one library for one problem.
class FftwCalls {
 public:
  FftwCalls(const SharedLibrary& library, const FftwProblem& problem)
      : library_(library), p_(problem) {}

  template <class Result, class... Arguments>
  [[nodiscard]] Result call(const std::string& name, Arguments... arguments) const {
    return library_.call<Result>(fmt::format("fftw{}_{}", info_of(p_.precision).suffix, name),
                                 arguments...);
  }

  [[nodiscard]] void* plan(const FourPointers& at) const {
    std::vector<int> n;
    n.reserve(p_.dims.size());
    for (const IoDim& dim : p_.dims) n.push_back(static_cast<int>(dim.n));
    const auto rank = static_cast<int>(n.size());
    if (p_.planner == Planner::Basic) return with_ending(family(), rank, n.data(), at[0], at[2]);
    if (p_.planner == Planner::Guru64 || p_.planner == Planner::Split64)
      return guru("guru64_", p_.dims, p_.loops, at);
    if (p_.planner > Planner::Many) return guru("guru_", narrow(p_.dims), narrow(p_.loops), at);
    if (p_.planner == Planner::ByRank) return by_rank(n, at);
    const auto [count, in_distance, out_distance] = narrow(p_.loops).front();
    const auto [last, in, out] = rank > 0 ? narrow(p_.dims).back() : std::array{1, 1, 1};
    const auto embed = [](const std::vector<int>& all) {
      return all.empty() ? nullptr : all.data();
    };
    return with_ending("many_" + family(), rank, n.data(), count, at[0], embed(p_.in_embed), in,
                       in_distance, at[2], embed(p_.out_embed), out, out_distance);
  }

  void execute_on(void* plan, const FourPointers& at) const {
    with_arrays(at, [&](auto... arrays) { call<void>("execute_" + family(), plan, arrays...); });
  }

 private:
  [[nodiscard]] std::string family() const {
    return std::string(p_.is_split() ? "split_" : "") +
           std::array{"dft", "dft_r2c", "dft_c2r", "r2r"}.at(static_cast<std::size_t>(p_.kind));
  }

  static std::vector<std::array<int, 3>> narrow(const std::vector<IoDim>& dims) {
    std::vector<std::array<int, 3>> all;
    all.reserve(dims.size());
    for (const auto& [n, in, out] : dims)
      all.push_back({static_cast<int>(n), static_cast<int>(in), static_cast<int>(out)});
    return all;
  }

  template <class Action>
  void with_arrays(const FourPointers& at, Action action) const {
    if (!p_.is_split()) return action(at[0], at[2]);
    if (p_.kind == Kind::Dft) return action(at[0], at[1], at[2], at[3]);
    p_.kind == Kind::R2c ? action(at[0], at[2], at[3]) : action(at[0], at[1], at[2]);
  }

  /// Adds the sign or the kinds, and the flags.
  template <class... Arguments>
  [[nodiscard]] void* with_ending(const std::string& name, Arguments... arguments) const {
    if (p_.kind == Kind::R2r)
      return call<void*>("plan_" + name, arguments..., p_.kinds.data(), p_.flags);
    if (p_.kind == Kind::Dft && !p_.is_split())
      return call<void*>("plan_" + name, arguments..., p_.sign, p_.flags);
    return call<void*>("plan_" + name, arguments..., p_.flags);
  }

  template <class Dims>
  [[nodiscard]] void* guru(const std::string& name, const Dims& dims, const Dims& loops,
                           const FourPointers& at) const {
    void* made = nullptr;
    with_arrays(at, [&](auto... arrays) {
      made = with_ending(name + family(), static_cast<int>(dims.size()), dims.data(),
                         static_cast<int>(loops.size()), loops.data(), arrays...);
    });
    return made;
  }

  [[nodiscard]] void* by_rank(const std::vector<int>& n, const FourPointers& at) const {
    const std::string name = fmt::format("{}_{}d", family(), n.size());
    const auto along = [&](auto... axes) {
      return p_.kind == Kind::R2r ? call<void*>("plan_" + name, n[axes]..., at[0], at[2],
                                                p_.kinds[axes]..., p_.flags)
                                  : with_ending(name, n[axes]..., at[0], at[2]);
    };
    return n.size() == 1 ? along(0) : n.size() == 2 ? along(0, 1) : along(0, 1, 2);
  }

  const SharedLibrary& library_;
  const FftwProblem& p_;
};

/// The place of each value of a side, in reals from the first.
std::vector<Size> value_places(const FftwProblem& problem, int side) {
  std::vector<IoDim> all = problem.dims;
  if (!all.empty() && problem.kind == (side == 0 ? Kind::C2r : Kind::R2c))
    all.back().n = bins_of(all.back().n);
  all.insert(all.end(), problem.loops.begin(), problem.loops.end());
  const Size unit = problem.is_complex(side) && !problem.is_split() ? 2 : 1;
  std::vector<Size> places{0};
  for (const auto& [n, in, out] : all) {
    const std::vector<Size> inner = std::exchange(places, {});
    for (Size i = 0; i < n; ++i) {
      for (const Size place : inner) places.push_back(place + i * unit * (side == 0 ? in : out));
    }
  }
  return places;
}

/// One stretch of memory that holds all arrays of a problem, with gaps around them.
class Arena {
 public:
  Arena(const FftwProblem& problem, Random& random)
      : problem_(problem), places_{value_places(problem, 0), value_places(problem, 1)} {
    Size reach = 0;
    for (const std::vector<Size>& side : places_) {
      for (const Size place : side) reach = std::max(reach, std::abs(place));
    }
    const Size room = round_up(2 * reach + 64, 16);
    for (int side = 0; side < 2; ++side) {
      const Size re = side == 1 && problem.in_place
                          ? starts_[0]
                          : 2 * side * room + room / 2 + random.between(0, 7);
      const bool apart = problem.is_split() && problem.parts == FftwProblem::Parts::Apart;
      starts_.at(2 * side) = re;
      starts_.at(2 * side + 1) = re + (apart                                         ? room
                                       : problem.parts == FftwProblem::Parts::Before ? -1
                                                                                     : 1);
    }
    length_ = 4 * room;
  }

  template <class Number>
  [[nodiscard]] FourPointers pointers(std::vector<Number>& memory) const {
    return {&memory[starts_[0]], &memory[starts_[1]], &memory[starts_[2]], &memory[starts_[3]]};
  }

  /// The place of each real of a side.
  [[nodiscard]] std::vector<Size> reals(int side) const {
    std::vector<Size> all;
    for (const Size place : places_.at(side)) {
      for (int part = 0; part < (problem_.is_complex(side) ? 2 : 1); ++part)
        all.push_back(starts_.at(2 * side + part) + place);
    }
    return all;
  }

  [[nodiscard]] Size length() const { return length_; }

 private:
  const FftwProblem& problem_;
  std::array<std::vector<Size>, 2> places_;
  std::array<Size, 4> starts_{};
  Size length_;
};

/// Executes the plan itself, a copy of it that outlives it, or the plan on other arrays.
template <class Number>
std::vector<Number> executed(const FftwCalls& ours, void* plan, const Arena& arena,
                             std::vector<Number>& memory, Random& random) {
  std::vector<Number> other = memory;
  if (random.one_in(4))
    ours.call<void>("destroy_plan", std::exchange(plan, ours.call<void*>("copy_plan", plan)));
  const bool on_other = random.one_in(2);
  on_other ? ours.execute_on(plan, arena.pointers(other)) : ours.call<void>("execute", plan);
  ours.call<void>("destroy_plan", plan);
  return on_other ? other : memory;
}

bool transposes_in_place(const FftwProblem& problem) {
  const auto moves = [](const IoDim& dim) { return dim.n > 1 && dim.in != dim.out; };
  return problem.in_place && problem.is_complex(0) == problem.is_complex(1) &&
         (std::ranges::any_of(problem.dims, moves) || std::ranges::any_of(problem.loops, moves));
}

template <class Number>
std::string compare_with_fftw(const FftwProblem& problem, const SharedLibrary& library,
                              Random random, Refusals refusals) {
  const SharedLibrary original = real_fftw(problem.precision);
  const FftwCalls theirs(original, problem), ours(library, problem);
  const Arena arena(problem, random);
  std::vector<Number> before(arena.length());
  for (Number& x : before) x = static_cast<Number>(random.between(-999'999, 999'999)) / 1'000'000;
  std::vector<Number> expected = before, memory = before;
  // On a few guru problems of many dimensions, FFTW's planner recurses without end.
  const bool is_intricate =
      problem.planner >= Planner::Many && problem.dims.size() + problem.loops.size() > 2;
  const auto plans = [&] { return theirs.plan(arena.pointers(expected)) != nullptr ? 1 : 0; };
  if (is_intricate && problem.planner > Planner::Many && !os::run_in_isolation(plans, 20, {}))
    return "";
  void* their_plan = theirs.plan(arena.pointers(expected));
  void* const our_plan = ours.plan(arena.pointers(memory));
  CHECK((memory == before));

  // FFTW promises nothing for a transposition in place. It has no plan for some that are intricate,
  // and gives wrong cosine and sine transforms for others. So it does these from a copy.
  std::vector<Number> copy = before;
  const bool had_plan = their_plan != nullptr;
  if (transposes_in_place(problem) && our_plan != nullptr && (had_plan || is_intricate)) {
    const FourPointers from = arena.pointers(copy), to = arena.pointers(expected);
    theirs.call<void>("destroy_plan", their_plan);
    their_plan = theirs.plan({from[0], from[1], to[2], to[3]});
  }
  if (refusals == Refusals::Same || their_plan != nullptr)
    CHECK((our_plan != nullptr) == (their_plan != nullptr));
  if (their_plan != nullptr) theirs.call<void>("execute", their_plan);
  theirs.call<void>("destroy_plan", their_plan);
  if (our_plan == nullptr) return "";
  std::string text =
      std::unique_ptr<char, void (*)(void*)>(ours.call<char*>("sprint_plan", our_plan), std::free)
          .get();
  std::vector<Number> results = executed(ours, our_plan, arena, memory, random);
  if (their_plan == nullptr) return "";

  double error = 0, size = 0;
  const std::vector<Size> outputs = arena.reals(1);
  for (const Size place : outputs) {
    error += std::pow(static_cast<double>(results[place]) - expected[place], 2);
    size += std::pow(expected[place], 2) + 1;
  }
  // FFTW's own error rises to several times ours on its cosine transforms of type I.
  CHECK(std::sqrt(error) <= 40 * std::numeric_limits<Number>::epsilon() * std::sqrt(size));
  for (const Size place : outputs) results[place] = before[place];
  for (const Size place : problem.in_place ? arena.reals(0) : std::vector<Size>())
    results[place] = before[place];
  CHECK((results == before));
  return text;
}

SharedLibrary opened(const std::string& file) {
  const std::optional<SharedLibrary> library = SharedLibrary::open(file, os::Stay::ForGood);
  INFO(os::load_failure());
  REQUIRE(library.has_value());
  return library.value();
}

}  // namespace

SharedLibrary real_fftw(Precision precision) {
  return opened(fmt::format("libfftw3{}.so.3", info_of(precision).suffix));
}

SharedLibrary volute_fftw() { return opened(VOLUTE_BUILD "/libvolute_fftw.so"); }

std::string check_against_fftw(const FftwProblem& problem, const SharedLibrary& ours,
                               Random& random, Refusals refusals) {
  // What is drawn later does not depend on what the libraries do.
  const Random own(random.between(0, 1 << 30));
  INFO(problem.text());
  return problem.precision == Precision::F64
             ? compare_with_fftw<double>(problem, ours, own, refusals)
             : compare_with_fftw<float>(problem, ours, own, refusals);
}

void check_same_numbers(const std::string& printed, const std::string& expected, double tolerance) {
  const auto numbers_in = [](const std::string& text) {
    std::istringstream stream(text);
    return std::vector<Real>(std::istream_iterator<double>(stream), {});
  };
  const std::vector<Real> ours = numbers_in(printed), theirs = numbers_in(expected);
  REQUIRE(theirs.size() > 300);
  REQUIRE(ours.size() == theirs.size());
  CHECK(static_cast<double>(distance(ours, theirs) / norm(theirs)) <= tolerance);
}

}  // namespace volute::test
