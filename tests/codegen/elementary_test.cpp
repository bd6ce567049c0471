// The functions of a Map and the conversions of stored types, value by value against C's.
#include <fmt/format.h>

#include <cmath>
#include <complex>
#include <cstdlib>
#include <limits>
#include <random>

#include "driver/gpu_check.hpp"
#include "formula/text/parse.hpp"
#include "runtime/loader.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/cuda.hpp"
#include "tests/support/machines.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

/// No vector has so many lanes, nor a divisor of it, so the tails run too.
constexpr Size block_values = 1031;

struct Elementwise {
  std::string description;
  Precision precision;
  std::function<void(void* in, void* out)> call;

  /// Any number of values, a block at a time.
  template <class Out, class In>
  [[nodiscard]] std::vector<Out> of(std::vector<In> x) const {
    const Size count = count_of(x);
    x.resize(round_up(count, block_values));
    std::vector<Out> y(x.size());
    for (Size first = 0; first < count; first += block_values) call(&x[first], &y[first]);
    y.resize(count);
    return y;
  }
};

struct MapRequest {
  std::string expression;
  DataLayout layout{};
};

Generated code_for(const MapRequest& request, const Target& target) {
  Options options = options_for(target);
  options.layout = request.layout;
  options.search = Strategy::Quick;
  return generate_another(
      parse_formula(fmt::format("Map({}, {})", block_values, request.expression)), options);
}

/// Each call is a process, so only `scripts/test sweep` asks for these.
std::vector<std::vector<Elementwise>> in_emulated_forms(const std::vector<MapRequest>& requests) {
  std::vector<std::vector<Elementwise>> forms(requests.size());
  const auto add = [&](const char* isa, const char* place, const auto& calls_of) {
    std::vector<Generated> all;
    for (const MapRequest& request : requests) {
      for (const Precision precision : {Precision::F32, Precision::F64})
        all.push_back(code_for(request, {&find_isa(isa), precision}));
    }
    const std::vector<Call> calls = calls_of(all);
    for (std::size_t i = 0; i < all.size(); ++i)
      forms[i / 2].push_back({describe(all[i]) + place, all[i].target.precision,
                              [call = calls[i]](void* in, void* out) {
                                call({in, out});
                              }});
  };
  add("wasm", "", calls_under_node);
  add("generic", " on s390x", [](const auto& all) { return calls_on(s390x_with_vectors(), all); });
  if (std::ranges::none_of(requests,
                           [](const MapRequest& each) { return each.layout.out_type.has_value(); }))
    add("generic", " on RISC-V",
        [](const auto& all) { return calls_on(riscv_with_vectors(), all); });
  return forms;
}

/// For each request, its code on every target: as C, as machine code, and as CUDA on the CPU.
std::vector<std::vector<Elementwise>> in_every_form(const std::vector<MapRequest>& requests) {
  if (std::getenv("VOLUTE_TEST_EMULATED") != nullptr) return in_emulated_forms(requests);
  std::vector<Generated> all;
  std::vector<Sources> c, cuda;
  std::vector<Target> targets = host_targets();
  for (const Isa* isa : {&cuda_isa(), &find_isa("generic")})
    targets.insert(targets.end(), {{isa, Precision::F64}, {isa, Precision::F32}});
  for (const MapRequest& request : requests) {
    for (const Target& target : targets) {
      all.push_back(code_for(request, target));
      (target.is_gpu() ? cuda : c).push_back(all.back().sources);
    }
  }
  const std::vector<Callable> compiled = Compiler::find().compile(c),
                              shimmed = Shim::find().compile(cuda);
  std::vector<std::vector<Elementwise>> forms(requests.size());
  for (std::size_t i = 0, next_c = 0, next_cuda = 0; i < all.size(); ++i) {
    const Target& target = all[i].target;
    const auto add = [&](const std::string& form, auto call) {
      forms[i / targets.size()].push_back({describe(all[i]) + form, target.precision, call});
    };
    const auto add_call = [&](const std::string& form, const Call& call) {
      add(form, [call](void* in, void* out) { call({in, out}); });
    };
    if (target.is_gpu()) {
      add("", [function = shimmed[next_cuda++]](void* in, void* out) {
        function.entry_point<int(void*, void*, long long)>("_host")(in, out, 1);
      });
      continue;
    }
    add_call("", compiled[next_c++]);
    if (!obstacle_to_machine_code(target))
      add_call(" --jit", Loader(Route::MachineCode, target).load(all[i].function()));
  }
  return forms;
}

template <class T>
std::vector<T> special_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> all{Limits::quiet_NaN()};
  for (const T x : {T(0), Limits::denorm_min(), Limits::min(), T(0.5), T(1), T(2), Limits::max(),
                    Limits::infinity()})
    all.insert(all.end(), {x, -x});
  return all;
}

/// Numbers of any size, small ones, and ones beside 1.
template <class T>
T draw_number(std::mt19937_64& dice) {
  using Limits = std::numeric_limits<T>;
  const double unit = std::ldexp(static_cast<double>(dice() >> 11U), -52) - 1;
  const int lowest = Limits::min_exponent - Limits::digits, highest = Limits::max_exponent;
  switch (dice() % 4) {
    case 0:
      return static_cast<T>(
          std::ldexp(unit, lowest + static_cast<int>(dice() % (highest - lowest))));
    case 1: return static_cast<T>(1 + std::ldexp(unit, -static_cast<int>(dice() % Limits::digits)));
    default: return static_cast<T>(std::ldexp(unit, static_cast<int>(dice() % 11)));
  }
}

/// In units of the last place of `size`. It is 0 or infinite where C has a special value.
template <class T>
double ulps(T computed, long double exact, long double size) {
  using Limits = std::numeric_limits<T>;
  const auto rounded = static_cast<T>(exact);
  const double wrong = std::numeric_limits<double>::infinity();
  if (std::isnan(rounded)) return std::isnan(computed) ? 0 : wrong;
  if (std::isinf(rounded)) return computed == rounded ? 0 : wrong;
  if (!std::isfinite(computed) || (exact == 0 && computed != 0 && size == 0)) return wrong;
  const int exponent =
      std::max(std::ilogb(std::isfinite(size) ? size : exact), Limits::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(computed - exact), Limits::digits - 1 - exponent));
}

using Wide = std::complex<long double>;

struct KnownFunction {
  std::string expression;
  std::function<Wide(Wide)> exact;
  bool gives_complex = false;
  /// Whether its argument is an angle, or has one.
  bool turns = false;
};

template <class T>
void check_function(const KnownFunction& function, const Elementwise& code) {
  const bool takes_complex = function.expression.starts_with("complex");
  std::vector<std::complex<T>> z;
  for (const T re : special_values<T>()) {
    for (const T im : special_values<T>()) z.emplace_back(re, im);
  }
  std::mt19937_64 dice(5);
  while (z.size() < 20000) z.push_back({draw_number<T>(dice), draw_number<T>(dice)});

  const auto results = [&]<class In>(const std::vector<In>& x) {
    if (function.gives_complex) return code.of<std::complex<T>>(x);
    const std::vector<T> reals = code.of<T>(x);
    return std::vector<std::complex<T>>(reals.begin(), reals.end());
  };
  std::vector<T> x;
  x.reserve(z.size());
  for (const std::complex<T>& each : z) x.push_back(each.real());
  const std::vector<std::complex<T>> y = takes_complex ? results(z) : results(x);

  double worst = 0;
  std::string place;
  for (std::size_t i = 0; i < z.size(); ++i) {
    const Wide exact = function.exact(takes_complex ? Wide(z[i]) : Wide(x[i]));
    // An angle is reduced with an absolute error, and a complex result is accurate as a whole.
    const long double size =
        function.turns && !takes_complex
            ? std::max<long double>(std::abs(exact), std::min(std::abs(x[i]), T(1)))
            : std::abs(exact);
    double error =
        std::max(ulps(y[i].real(), exact.real(), size), ulps(y[i].imag(), exact.imag(), size));
    // C leaves the signs of these open.
    if (!std::isfinite(z[i].imag()) && function.turns && takes_complex)
      error = std::max(ulps(std::abs(y[i].real()), std::abs(exact.real()), size),
                       ulps(std::abs(y[i].imag()), std::abs(exact.imag()), size));
    if (function.expression.ends_with("sqrt(x)") && std::isnan(z[i].imag()) && takes_complex)
      error = std::max(ulps(y[i].real(), exact.real(), size),
                       ulps(std::abs(y[i].imag()), std::abs(exact.imag()), size));
    if (!function.gives_complex && exact.real() == 0 &&
        std::signbit(y[i].real()) != std::signbit(exact.real()))
      error = std::numeric_limits<double>::infinity();
    if (error <= worst) continue;
    worst = error;
    place = fmt::format("at ({}, {}) it gives ({}, {}) for ({}, {})", z[i].real(), z[i].imag(),
                        y[i].real(), y[i].imag(), exact.real(), exact.imag());
  }
  INFO(code.description << ": " << place);
  CHECK(worst <= 4);
}

TEST_CASE("the functions of a Map are within 4 ulp, and have C's special values") {
  if (std::numeric_limits<long double>::digits < 64) FAIL("Skipped for want of a long double");
  const std::vector<KnownFunction> functions{
      {"x -> log(x)", [](Wide z) { return std::log(z.real()); }},
      {"x -> log2(x)", [](Wide z) { return std::log2(z.real()); }},
      {"x -> log10(x)", [](Wide z) { return std::log10(z.real()); }},
      {"x -> log10(max(x, 1/1024))",
       [](Wide z) { return std::log10(std::fmax(z.real(), 0x1p-10L)); }},
      {"x -> exp(x)", [](Wide z) { return std::exp(z.real()); }},
      {"x -> sqrt(x)", [](Wide z) { return std::sqrt(z.real()); }},
      {"x -> cos(x)", [](Wide z) { return std::cos(z.real()); }, false, true},
      {"x -> sin(x)", [](Wide z) { return std::sin(z.real()); }, false, true},
      {"complex x -> abs(x)", [](Wide z) { return std::abs(z); }},
      {"complex x -> arg(x)", [](Wide z) { return std::arg(z); }},
      {"complex x -> log(x)", [](Wide z) { return std::log(z); }, true},
      {"complex x -> sqrt(x)", [](Wide z) { return std::sqrt(z); }, true},
      {"complex x -> exp(x)", [](Wide z) { return std::exp(z); }, true, true}};
  std::vector<MapRequest> requests;
  requests.reserve(functions.size());
  for (const KnownFunction& each : functions) requests.push_back({each.expression});
  const auto forms = in_every_form(requests);
  for (std::size_t i = 0; i < functions.size(); ++i) {
    for (const Elementwise& code : forms[i])
      with_number_type(code.precision,
                       [&](auto zero) { check_function<decltype(zero)>(functions[i], code); });
  }
}

TEST_CASE("angles of every exponent are reduced") {
  for (const auto forms = in_every_form({{"x -> sin(x)"}}); const Elementwise& code : forms[0]) {
    with_number_type(code.precision, [&]<class T>(T) {
      std::mt19937_64 dice(7);
      std::vector<T> x;
      for (int exponent = -2; exponent < std::numeric_limits<T>::max_exponent; ++exponent) {
        const T power = std::ldexp(T(1), exponent);
        x.insert(x.end(), {power, std::nextafter(power, T(0))});
        for (int i = 0; i < 32; ++i) x.push_back(std::ldexp(static_cast<T>(dice()), exponent - 64));
      }
      const std::vector<T> y = code.of<T>(x);
      double worst = 0;
      for (std::size_t i = 0; i < x.size(); ++i)
        worst = std::max(worst, ulps(y[i], std::sin(static_cast<long double>(x[i])), 1));
      INFO(code.description);
      CHECK(worst <= 2);
    });
  }
}

TEST_CASE("a power with a run-time exponent has C's signs") {
  const std::vector<std::complex<double>> pairs{{-2, 3},       {-2, 2},     {-2, -1}, {-2, 0.5},
                                                {0, 2},        {0, 0},      {0, -1},  {3, 0.5},
                                                {1, INFINITY}, {-0.5, 1e30}};
  for (const auto forms = in_every_form({{"complex x -> re(x)^im(x)"}});
       const Elementwise& code : forms[0]) {
    with_number_type(code.precision, [&]<class T>(T) {
      const std::vector<T> y = code.of<T>(std::vector<std::complex<T>>(pairs.begin(), pairs.end()));
      for (std::size_t i = 0; i < pairs.size(); ++i) {
        const long double exact =
            std::pow(static_cast<long double>(pairs[i].real()), pairs[i].imag());
        INFO(code.description << " at " << pairs[i]);
        CHECK(ulps(y[i], exact, std::abs(exact)) <= 8);
      }
    });
  }
}

template <class T>
bool same_number(T a, T b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

template <class T>
void check_halves(const FloatFormat& format, const Elementwise& load, const Elementwise& store) {
  std::vector<std::uint16_t> codes;
  for (int code = 0; code <= UINT16_MAX; ++code) codes.push_back(static_cast<std::uint16_t>(code));
  const std::vector<T> values = load.of<T>(codes);
  std::vector<T> x = special_values<T>();
  Size wrong = 0;
  for (const std::uint16_t code : codes) {
    const auto value = static_cast<T>(from_half(code, format));
    wrong += same_number(values[code], value) ? 0 : 1;
    const T tie = code % 0x8000 == 0 ? value : value / 2 + x.back() / 2;
    x.insert(x.end(), {std::nextafter(tie, T(0)), tie, std::nextafter(tie, 2 * tie), value});
  }
  const std::vector<std::uint16_t> stored = store.of<std::uint16_t>(x);
  for (std::size_t i = 0; i < x.size(); ++i)
    wrong +=
        same_number(from_half(stored[i], format), from_half(to_half(x[i], format), format)) ? 0 : 1;
  INFO(store.description);
  CHECK(wrong == 0);
}

TEST_CASE("every float of 16 bits is loaded exactly, and stores round to the nearest even one") {
  CHECK(from_half(0x3555, binary16) == 0x1.554p-2);
  CHECK(from_half(0x8001, binary16) == -0x1p-24);
  CHECK(from_half(0x4049, bfloat16) == 3.140625);
  CHECK(to_half(65519.9, binary16) == 0x7BFF);
  CHECK(to_half(65520, binary16) == 0x7C00);
  CHECK(to_half(257, bfloat16) == 0x4380);
  for (const ScalarType type : {ScalarType::F16, ScalarType::BF16}) {
    const auto forms =
        in_every_form({{"x -> x", {.in_type = type}}, {"x -> x", {.out_type = type}}});
    for (std::size_t i = 0; i < forms[0].size(); ++i) {
      with_number_type(forms[0][i].precision, [&](auto zero) {
        check_halves<decltype(zero)>(info_of(type).stored_format, forms[0][i], forms[1][i]);
      });
    }
  }
}

template <class Integer>
void check_integers(ScalarType type) {
  using Limits = std::numeric_limits<Integer>;
  const auto forms = in_every_form({{"x -> x", {.in_type = type}}, {"x -> x", {.out_type = type}}});
  const std::vector<Integer> integers{
      0, 1, 100, static_cast<Integer>(-1), Limits::lowest(), Limits::max()};
  for (std::size_t i = 0; i < forms[0].size(); ++i) {
    INFO(forms[1][i].description);
    with_number_type(forms[0][i].precision, [&]<class T>(T) {
      CHECK(forms[0][i].of<T>(integers) == std::vector<T>(integers.begin(), integers.end()));
      std::vector<T> x = special_values<T>();
      for (const Integer each : integers) {
        for (const double offset : {-200.0, -1.5, -0.51, -0.5, 0.0, 0.49, 0.5, 1.5, 300.0})
          x.push_back(static_cast<T>(each + offset));
      }
      std::vector<Integer> expected;
      expected.reserve(x.size());
      for (const double each : x)
        expected.push_back(std::isnan(each)
                               ? 0
                               : static_cast<Integer>(std::clamp<double>(
                                     std::nearbyint(each), Limits::lowest(), Limits::max())));
      CHECK(forms[1][i].of<Integer>(x) == expected);
    });
  }
}

TEST_CASE(
    "integers keep their value, and are rounded to the nearest and saturated on the way out") {
  check_integers<std::uint8_t>(ScalarType::U8);
  check_integers<std::int8_t>(ScalarType::I8);
  check_integers<std::int16_t>(ScalarType::I16);
  check_integers<std::int32_t>(ScalarType::I32);
}

}  // namespace
}  // namespace volute::test
