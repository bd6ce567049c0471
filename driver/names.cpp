#include "driver/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <regex>
#include <string_view>

#include "codegen/c/emit_header.hpp"
#include "codegen/c/prelude.hpp"
#include "formula/error.hpp"
#include "formula/spl/run_time.hpp"
#include "formula/spl/transforms.hpp"
#include "formula/text/vocabulary.hpp"

namespace volute {
namespace {

/// File systems allow 255 bytes, with the ending.
constexpr std::size_t longest_name = 200;

/// Keywords, and what compilers and the headers of generated code define without a symbol.
constexpr std::string_view reserved =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await "
    "co_return"
    " co_yield compl concept const const_cast consteval constexpr constinit continue decltype "
    "default delete"
    " do double dynamic_cast else enum explicit export extern false float for friend goto if "
    "inline int long"
    " mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public "
    "register"
    " reinterpret_cast requires restrict return short signed sizeof static static_assert "
    "static_cast struct"
    " switch template this thread_local throw true try typedef typeid typename typeof union "
    "unsigned using"
    " virtual void volatile while xor xor_eq"
    " main std linux unix NULL NAN INFINITY offsetof alloca atexit signbit isfinite isnormal "
    "fpclassify"
    " uint ulong ushort u_char u_int u_long u_short fd_set fd_mask at_quick_exit issubnormal "
    "math_errhandling sched_priority"
    " be16toh be32toh be64toh le16toh le32toh le64toh htobe16 htobe32 htobe64 htole16 htole32 "
    "htole64"
    " BIG_ENDIAN LITTLE_ENDIAN PDP_ENDIAN BYTE_ORDER CLOCKS_PER_SEC CSIGNAL MAXFLOAT NFDBITS "
    "TIME_UTC TIMER_ABSTIME"
    " WCONTINUED WEXITED WEXITSTATUS WIFCONTINUED WIFEXITED WIFSIGNALED WIFSTOPPED WNOHANG WNOWAIT "
    "WSTOPPED WSTOPSIG WTERMSIG WUNTRACED"
    " F_OK R_OK W_OK X_OK F_LOCK F_TEST F_TLOCK F_ULOCK L_INCR L_SET L_XTND SEEK_CUR SEEK_END "
    "SEEK_SET"
    " STDERR_FILENO STDIN_FILENO STDOUT_FILENO POLLERR POLLHUP POLLIN POLLNVAL POLLOUT POLLPRI"
    " POLLRDBAND POLLRDNORM POLLWRBAND POLLWRNORM"
    " in out work count i slot in_re in_im out_re out_im in_stride in_dist out_stride out_dist ";

/// How the other names of those headers start.
constexpr std::array reserved_starts{
    "_",        "pthread_",  "PTHREAD_",  "ADJ_",      "CLOCK_",    "CLONE_",    "CPU_",
    "EXIT_",    "FD_",       "FP_",       "HUGE_",     "INT_",      "INT8_",     "INT16_",
    "INT32_",   "INT64_",    "INTMAX_",   "INTPTR_",   "M_",        "MATH_",     "MB_",
    "MOD_",     "PTRDIFF_",  "RAND_",     "SCHED_",    "SIG_",      "SIZE_",     "SNAN",
    "STA_",     "UINT",      "WCHAR_",    "WINT_",     "wasm_f32x", "wasm_f64x", "wasm_v128_",
    "wasm_i8x", "wasm_i16x", "wasm_i32x", "wasm_i64x", "wasm_u8x",  "wasm_u16x", "wasm_u32x",
    "wasm_u64x"};

/// What nvcc declares in every file, with the headers of C that it includes for that.
constexpr const char* cuda_names =
    "cuda[A-Z].*|cufft[A-Z].*|cuda_runtime|volute_(shared|shim.*|harness|sketch.*)|(make_)?u?(char|"
    "short|int|long|longlong|float|double|dim)[1-4](_..a)?|"
    "(thread|block|grid)(Idx|Dim)|warpSize|clock64|(ll|u|ull)?(min|max)|"
    "(r?norm([34]d)?|normcdf(inv)?|(sin|cos|sincos)pi|r(sqrt|cbrt|hypot)|erfc?inv|erfcx|fdivide|"
    "cyl_bessel_i[01])f?|"
    "is(greater|less|unordered).*|assert(_perror)?|strn?dupa|va_list|libraryPropertyType|CUuuid|"
    "FILE|BUFSIZ|W?E[A-Z0-9]{2,}|"
    "[A-Z_]+_(MAX|MIN|WIDTH|BIT|VERSION|LEVEL)|(ATOMIC|CU|CUDA|CUDART|CUFFT|LC|NL|NV|SEEK)_[A-Z_0-"
    "9]+";

/// Headers and libraries that a library of the same name would hide, and CMake's own targets.
constexpr std::string_view not_for_libraries =
    " alloca arm_neon assert complex cpuid ctype cuda cuda_runtime cufft emmintrin endian errno "
    "features fftw3 float "
    "immintrin intrin limits locale math mpi poll pthread sched signal stdarg stddef stdint stdio "
    "stdlib string "
    "strings time unistd wasm_simd128 wchar "
    "c m dl rt gomp all clean depend help install package test volute ";

/// A list, and not a question to this system, so that a name is good or bad everywhere.
constexpr std::string_view c_library_names =
#include "driver/c_library_names.inc"
    ;

bool is_system_symbol(std::string_view name) {
  const auto is_listed = [](std::string_view each) {
    return c_library_names.find(fmt::format(" {} ", each)) != std::string_view::npos;
  };
  constexpr std::array<std::string_view, 6> types{"", "f32", "f64", "f128", "f32x", "f64x"};
  return std::ranges::any_of(types, [&](std::string_view type) {
    const std::string_view stem = name.substr(0, name.size() - type.size());
    return name.ends_with(type) && is_listed(stem) &&
           (type.empty() || is_listed(fmt::format("{}l", stem)) || stem.starts_with("strto"));
  });
}

bool is_reserved(const std::string& name) {
  const auto starts = [&](const char* start) { return name.starts_with(start); };
  return name.ends_with("_t") || is_in_prelude(name) ||
         reserved.find(' ' + name + ' ') != std::string_view::npos ||
         std::ranges::any_of(reserved_starts, starts);
}

bool is_taken(const std::string& name) {
  const auto is_symbol = [&](const char* ending) { return is_system_symbol(name + ending); };
  constexpr std::array endings{"", "_init", "_work", "_many", "_release"};
  return is_reserved(name) || std::ranges::any_of(endings, is_symbol);
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_character(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

void check_name(const std::string& name) {
  check_identifier(name);
  if (is_taken(name)) {
    throw BadInput(
        fmt::format("the name '{}' belongs to C, C++, their libraries or the generated code", name),
        fmt::format("choose another, such as my_{}_fn", name));
  }
}

void check_diagonal_name(const std::string& name, const std::string& function,
                         bool several_inputs) {
  check_identifier(name);
  // The other parameters on a GPU, and the macros of headers that a user of such code includes.
  constexpr std::string_view others =
      " batch stream shared I complex imaginary errno BUFSIZ EOF stdin stdout stderr ";
  const std::regex input(R"(in\d(_re|_im)?)");
  if (!is_reserved(name) && !(several_inputs && std::regex_match(name, input)) &&
      others.find(' ' + name + ' ') == std::string_view::npos && name != function &&
      name != function + "_H_INCLUDED" && !name.starts_with(macro_prefix(function) + '_') &&
      !name.starts_with("VOLUTE_"))
    return;
  throw BadInput(fmt::format("a diagonal cannot be called '{}': that is a word of C or C++, "
                             "another parameter, or a name of the generated code",
                             name),
                 "choose another, such as window or response");
}

void check_cuda_name(const std::string& name) {
  if (std::regex_match(name, std::regex(cuda_names)))
    throw BadInput(
        fmt::format("the name '{}' belongs to CUDA or the headers that it includes", name),
        fmt::format("choose another, such as my_{}_fn", name));
}

void check_mpi_names(const std::string& name, const std::vector<NamedDiagonal>& diagonals) {
  const std::regex of_mpi(
      "mpi|string|OPEN_MPI|MPICH|(P?MPIX?|OMPI|ompi|OPAL|MPICH|MADV|MAP|MS|PROT)_.*");
  if (std::regex_match(name, of_mpi) || name == "plan" || name == "arrays" ||
      is_in_prelude(name + "_plan") || is_system_symbol(name + "_create"))
    throw BadInput(fmt::format("the name '{}' belongs to MPI, C or the generated code", name),
                   fmt::format("choose another, such as my_{}_fn", name));
  for (const NamedDiagonal& each : diagonals) {
    if (each.name == "plan" || each.name.starts_with(name + "_plan") ||
        std::regex_match(each.name, of_mpi))
      throw BadInput(fmt::format("a diagonal cannot be called '{}': that is another parameter, or "
                                 "a name of MPI",
                                 each.name),
                     "choose another, such as window or response");
  }
}

}  // namespace

std::string default_name(const Formula& formula, Precision precision) {
  const std::optional<spl::Transform> named = as_transform(formula);
  if (!named)
    return fmt::format("{}_{}_{}", formula.is<spl::Dft>() ? "dft" : "formula", formula.cols(),
                       name_of(precision));
  return fmt::format("{}_{}_{}", lower_case(name_of(named->family)), fmt::join(named->extents, "x"),
                     name_of(precision));
}

void check_identifier(const std::string& name) {
  if (name.empty() || name.size() > longest_name || is_digit(name.front()) ||
      !std::ranges::all_of(name, is_word_character)) {
    throw BadInput(
        fmt::format("the name '{:.60}' is not a C identifier", name),
        fmt::format("use up to {} letters, digits and underscores, and start with a letter",
                    longest_name));
  }
}

std::string checked_name(const Formula& formula, const Options& options) {
  std::string name = options.name.value_or(default_name(formula, options.precision));
  check_name(name);
  const std::vector<NamedDiagonal> diagonals = run_time_diagonals(formula);
  for (const NamedDiagonal& diagonal : diagonals)
    check_diagonal_name(diagonal.name, name, options.layout.inputs.size() > 1);
  if (options.target == Backend::Cuda) check_cuda_name(name);
  if (options.target == Backend::Mpi) check_mpi_names(name, diagonals);
  return name;
}

void check_library_name(const std::string& name) {
  check_identifier(name);
  if (!name.starts_with('_') &&
      not_for_libraries.find(' ' + lower_case(name) + ' ') == std::string_view::npos)
    return;
  throw BadInput(
      fmt::format("the name '{}' belongs to a system header, a system library or CMake", name),
      fmt::format("choose another, such as my_{}", name));
}

}  // namespace volute
