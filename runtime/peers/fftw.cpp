#include "runtime/peers/fftw.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <memory>
#include <string>

#include "formula/error.hpp"
#include "formula/spl/transforms.hpp"
#include "os/processes.hpp"
#include "runtime/peers/strides.hpp"
#include "runtime/toolchain/shared_library.hpp"

namespace volute {
namespace {

// Values of FFTW's interface.
constexpr unsigned measure = 0;
constexpr unsigned preserve_input = 1U << 4U;
constexpr unsigned estimate = 1U << 6U;

/// An extent with its strides in the input and in the output, which count values.
struct IoDim {
  std::ptrdiff_t n;
  std::ptrdiff_t in;
  std::ptrdiff_t out;
};

/// The library for one precision, by the letter that ends its prefix.
class Fftw {
 public:
  Fftw(std::string_view letter, Size real_bytes)
      : real_bytes_(real_bytes),
        letter_(letter),
        prefix_(fmt::format("fftw{}_", letter)),
        library_(load(letter_)) {}

  /// For the plans from now on. Those of one transform are threaded only if this comes before the
  /// first plan of the process.
  void use_threads(Size threads) const {
    const SharedLibrary openmp = load(letter_ + "_omp");
    if (openmp.function<int()>(prefix_ + "init_threads")() == 0) throw std::bad_alloc();
    openmp.function<void(int)>(prefix_ + "plan_with_nthreads")(static_cast<int>(threads));
  }

  /// Empty if FFTW has none.
  [[nodiscard]] std::shared_ptr<void> plan(const Formula& formula, const Arrays& arrays,
                                           const std::vector<void*>& pointers,
                                           unsigned flags) const {
    void* made = raw_plan(as_transform(formula).value(), arrays, pointers, flags);
    if (made == nullptr) return nullptr;
    return {made, library_.function<void(void*)>(prefix_ + "destroy_plan")};
  }

  [[nodiscard]] auto* execute() const {
    return library_.function<void(void*)>(prefix_ + "execute");
  }

 private:
  [[nodiscard]] void* raw_plan(const spl::Transform& transform, const Arrays& arrays,
                               std::vector<void*> p, unsigned flags) const {
    // FFTW takes the address of the first value.
    for (Size i = 0; i < count_of(p); ++i)
      p[i] = static_cast<std::byte*>(p[i]) +
             real_bytes_ * (i < arrays.in.arrays() ? arrays.in : arrays.out).origin;
    const auto [in, out] = strides_of(transform, arrays);
    std::vector<IoDim> dims;
    for (std::size_t i = 0; i < in.size(); ++i)
      dims.push_back({transform.extents[i], in[i], out[i]});
    std::vector<IoDim> loops;
    for (std::size_t i = 0; i < arrays.in.loops.size(); ++i)
      loops.push_back({arrays.in.loops[i].extent,
                       arrays.in.loops[i].stride / arrays.in.value_length(),
                       arrays.out.loops[i].stride / arrays.out.value_length()});
    const auto guru = [&](const std::string& name, auto... rest) {
      using Planner = void*(int, const IoDim*, int, const IoDim*, decltype(rest)..., unsigned);
      return library_.function<Planner>(prefix_ + "plan_guru64_" + name)(
          static_cast<int>(dims.size()), dims.data(), static_cast<int>(loops.size()), loops.data(),
          rest..., flags);
    };

    if (const std::optional<int> kind = fftw_real_to_real_kind(transform.family))
      return guru("r2r", p[0], p[1], std::vector<int>(dims.size(), *kind).data());
    const bool split = p.size() > 2;
    if (is_real_dft(transform.family)) {
      const std::string name = transform.family == Family::Rdft ? "dft_r2c" : "dft_c2r";
      return split ? guru("split_" + name, p[0], p[1], p[2]) : guru(name, p[0], p[1]);
    }
    const bool forward = transform.family == Family::Dft;
    if (!split) return guru("dft", p[0], p[1], forward ? -1 : 1);
    // A split plan has no sign: exchanging the parts reverses it.
    return forward ? guru("split_dft", p[0], p[1], p[2], p[3])
                   : guru("split_dft", p[1], p[0], p[3], p[2]);
  }

  /// It is never unloaded, because its planner's memory would then be lost.
  static SharedLibrary load(std::string_view suffix) {
    require_libraries("FFTW");
    const char* const named = std::getenv("VOLUTE_FFTW_DIR");
    const std::string folder = named != nullptr ? named : "", name = fmt::format("fftw3{}", suffix);
    if (const std::optional<SharedLibrary> library = SharedLibrary::find(name, {"3"}, folder))
      return *library;
    throw Unavailable(
        fmt::format("FFTW is needed for the comparison, but {}{}lib{} cannot be loaded", folder,
                    folder.empty() ? "" : "/", name),
        "install it (on Debian or Ubuntu: apt install libfftw3-dev), or name its folder in "
        "VOLUTE_FFTW_DIR; 'volute gen' works without it");
  }

  Size real_bytes_;
  std::string letter_;
  std::string prefix_;
  SharedLibrary library_;
};

bool is_intricate(const Arrays& arrays) {
  return arrays.in.loops.size() > 1 || arrays.in.origin > 0 || arrays.out.origin > 0 ||
         arrays.in.axes.size() + arrays.out.axes.size() > 3;
}

Fftw in_precision(Precision precision) { return {info_of(precision).suffix, bytes_of(precision)}; }
Fftw in_long_double() { return {"l", sizeof(long double)}; }

}  // namespace

std::optional<int> fftw_real_to_real_kind(Family family) {
  switch (family) {
    case Family::R2hc: return 0;
    case Family::Hc2r: return 1;
    case Family::Dht: return 2;
    case Family::Dct1: return 3;
    case Family::Dct3: return 4;
    case Family::Dct2: return 5;
    case Family::Dct4: return 6;
    case Family::Dst1: return 7;
    case Family::Dst3: return 8;
    case Family::Dst2: return 9;
    case Family::Dst4: return 10;
    default: return std::nullopt;
  }
}

std::vector<long double> in_long_doubles(const std::vector<Real>& values) {
  std::vector<long double> all;
  all.reserve(values.size());
  for (const Real& value : values) {
    const auto high = static_cast<double>(value);
    all.push_back(static_cast<long double>(high) + static_cast<double>(value - high));
  }
  return all;
}

std::vector<Real> from_long_doubles(const std::vector<long double>& values) {
  std::vector<Real> all;
  all.reserve(values.size());
  for (const long double value : values) {
    const auto high = static_cast<double>(value);
    all.push_back(Real(high) + static_cast<double>(value - high));
  }
  return all;
}

bool fftw_offers(const Formula& formula) {
  const std::optional<spl::Transform> named = as_transform(formula);
  return named && named->family != Family::Wht && !is_lapped(named->family) &&
         !has_odd_type(named->family);
}

std::optional<Formula> fftw_peer(const Formula& formula) {
  if (fftw_offers(formula)) return formula;
  const std::optional<spl::Transform> named = as_transform(formula);
  if (!named) return std::nullopt;
  return transform(named->family == Family::Wht ? Family::Dht : Family::Dct4, named->extents);
}

void require_fftw(Precision precision, Size threads) {
  in_long_double();
  const Fftw fftw = in_precision(precision);
  if (threads > 1) fftw.use_threads(1);
}

std::vector<Real> fftw_evaluate(const Formula& formula, Size batch, const std::vector<Real>& x) {
  const Fftw fftw = in_long_double();
  const Arrays arrays = arrays_for(formula, {.batch = batch});
  std::vector<long double> in = in_long_doubles(x), out(arrays.out.length);
  const std::shared_ptr<void> plan = fftw.plan(formula, arrays, {in.data(), out.data()}, estimate);
  ensure(plan != nullptr, "FFTW plans what it offers");
  fftw.execute()(plan.get());
  in = {};
  return from_long_doubles(out);
}

std::optional<std::function<void(Size)>> fftw_measured_plan(const Formula& formula,
                                                            const Arrays& arrays,
                                                            Precision precision, Size threads,
                                                            const std::vector<void*>& pointers,
                                                            Input input) {
  const Fftw fftw = in_precision(precision);
  // Its planner recurses without end on some layouts that only a guru can give.
  const auto plans = [&] {
    return fftw.plan(formula, arrays, pointers, measure) != nullptr ? 1 : 0;
  };
  constexpr unsigned most_seconds = 600;
  if (is_intricate(arrays) && !os::run_in_isolation(plans, most_seconds, {})) return std::nullopt;
  if (threads > 1) fftw.use_threads(threads);
  // It cannot preserve the input of a backward real DFT in several dimensions.
  std::shared_ptr<void> plan = input == Input::Kept
                                   ? fftw.plan(formula, arrays, pointers, measure | preserve_input)
                                   : nullptr;
  if (plan == nullptr) plan = fftw.plan(formula, arrays, pointers, measure);
  if (threads > 1) fftw.use_threads(1);
  if (plan == nullptr) return std::nullopt;
  return [plan, execute = fftw.execute()](Size times) {
    void* const handle = plan.get();
    for (Size i = 0; i < times; ++i) execute(handle);
  };
}

}  // namespace volute
