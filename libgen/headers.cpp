// The header of a library, and the overloads that C++ gets on top of it.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "codegen/c/emit_header.hpp"
#include "codegen/c/header_opening.hpp"
#include "codegen/c/prelude.hpp"
#include "codegen/cuda/emit_cuda.hpp"
#include "codegen/mpi/emit_mpi.hpp"
#include "formula/text/print.hpp"
#include "libgen/files.hpp"

namespace volute {
namespace {

// {0} is the name, {1} the version, and {2} the declarations.
constexpr std::string_view c_header_source =
    R"(/* `volute lib` makes all files again from the manifest, and the source of each function has its
 * operation count and its own command. This code is yours, to use under any terms. Volute {1}. */
#ifndef {0}_H_INCLUDED
#define {0}_H_INCLUDED

#include <stddef.h>
{2}
#endif
)";

// {0} is the name, {1} that of the type, {2} the parameters, {3} a comment with the sizes,
// and {4} what a processor adds.
constexpr std::string_view lookup_source = R"(
/* {0}: the function for a size, or NULL.
 *
{3} */
#ifdef __cplusplus
extern "C" {{
#endif
typedef int (*{1})({2});
{1} {0}(size_t n);{4}
#ifdef __cplusplus
}}
#endif
)";

// {0} is the name of the plain look-up, and {1} the parameters.
constexpr std::string_view work_lookup_source = R"(
/* The _work function for a size, with its tables filled, or NULL. Unless work_bytes is NULL, that
 * gets the size of the scratch. */
typedef void (*{0}_work_fn)({1}, void *work);
{0}_work_fn {0}_work(size_t n, size_t *work_bytes);)";

constexpr std::string_view shift_lookup_source = R"(
/* The shift of the function for a size, or -1. */
int {0}_shift(size_t n);
)";

// {0} is the name, {1} the overloads for pointers, and {2} those for spans.
constexpr std::string_view cpp_header_source = R"(/* Overloads of the functions in {0}.h. */
#ifndef {0}_HPP_INCLUDED
#define {0}_HPP_INCLUDED

#include <complex>
#if __cplusplus >= 202002L
#include <span>
#endif

#include "{0}.h"
{1}
#ifdef __cpp_lib_span
/* These give -1, and do nothing, if a span is too short. */
{2}#endif

#endif
)";

std::string_view more_parameters(const Function& function) {
  return function.code().target.is_gpu() ? ", size_t batch, void *stream" : "";
}

std::string section_comment(const std::string& name, const Formula& formula,
                            const std::string& facts) {
  return fmt::format("\n/* {}: {}\n *\n{} */", name, comment_safe(brief(formula, 200)), facts);
}

std::string origin_comment(const Heading& heading, const std::string& facts) {
  return fmt::format(
      "/* {}: {}\n *\n{} *\n * On its own, this command makes the same code:\n *\n *   {}\n */\n",
      heading.name, comment_safe(brief(heading.formula, 200)), facts,
      comment_safe(heading.command));
}

std::string section_of(const Function& function) {
  std::string text =
      section_comment(function.name, function.specification.formula,
                      contract_facts(function) +
                          (function.code().target.is_gpu() ? gpu_needs(function.code()) : ""));
  text +=
      function.code().target.is_gpu() ? cuda_declarations_of(function) : declarations_of(function);
  if (!function.is_inline) return text;
  Definitions own;
  return text + '\n' + with_prelude(emit_code(function, own));
}

/// One of a function's pointers, as C++ has it.
struct TypedPointer {
  std::string name;
  std::string element;
  /// As the C function takes it.
  std::string argument;
  /// In elements.
  Size length;
};

TypedPointer typed_pointer(const std::string& name, std::string_view constant, ScalarType type,
                           bool complex, Size reals) {
  const std::string_view real = c_name_of(type);
  if (!complex || !is_floating(type))
    return {name, fmt::format("{}{}", constant, real), name, reals};
  return {name, fmt::format("{}std::complex<{}>", constant, real),
          fmt::format("reinterpret_cast<{}{} *>({})", constant, real, name), ceil_div(reals, 2)};
}

/// Their lengths are not known.
std::vector<TypedPointer> typed_pointers(const DistributedFunction& function) {
  const Distribution& distribution = function.distribution;
  std::vector<TypedPointer> pointers;
  for (Size side = 0; side < distribution.sides(); ++side)
    pointers.push_back(typed_pointer(side == 0   ? "in"
                                     : side == 1 ? "out"
                                                 : distribution.diagonals[side - 2].name,
                                     side == 1 ? "" : "const ", function.precision(),
                                     distribution.arrays[side].domain == Domain::Complex, 0));
  return pointers;
}

std::vector<TypedPointer> typed_pointers(const Code& code) {
  std::vector<TypedPointer> pointers;
  const auto add = [&](const auto&... traits) { pointers.push_back(typed_pointer(traits...)); };
  for (const BufferId side : {Program::input, Program::output}) {
    const ArrayMap& map = code.program.buffers[side].map.value();
    for (Size array = 0; array < map.arrays(); ++array)
      add(array_of(code, side, array)->name, side == Program::input ? "const " : "",
          code.program.buffers[side].type, map.value_length() == 2, map.of_array(array).length);
  }
  for (const BufferId id : code.diagonals()) {
    const Buffer& diagonal = code.program.buffers[id];
    add(diagonal.name, "const ", diagonal.type, diagonal.domain == Domain::Complex,
        diagonal.length);
  }
  return pointers;
}

/// The pattern for each pointer, with the names of its fields.
std::string joined(const std::vector<TypedPointer>& pointers, std::string_view pattern,
                   std::string_view separator = ", ") {
  std::vector<std::string> items;
  items.reserve(pointers.size());
  for (const auto& [name, element, argument, length] : pointers)
    items.push_back(fmt::format(fmt::runtime(pattern), fmt::arg("name", name),
                                fmt::arg("element", element), fmt::arg("argument", argument),
                                fmt::arg("length", length)));
  return fmt::format("{}", fmt::join(items, separator));
}

}  // namespace

std::string origin_of(const Function& function) {
  return origin_comment(heading_of(function), function.code().target.is_gpu()
                                                  ? gpu_facts(function.code())
                                                  : machine_facts(function));
}

std::string origin_of(const DistributedFunction& function) {
  return origin_comment({function.name, function.specification.formula, function.command},
                        mpi_machine_facts(function));
}

File c_header_of(const Library& library) {
  std::string declarations;
  for (const Function& function : library.functions) declarations += section_of(function);
  for (const DistributedFunction& function : library.distributed)
    declarations += section_comment(function.name, function.specification.formula,
                                    mpi_contract_facts(function)) +
                    mpi_declarations_of(function);
  for (const auto& [name, members] : library.lookups) {
    const Function& first = library.functions[members.begin()->second];
    std::vector<Size> sizes;
    for (const auto& [size, number] : members) sizes.push_back(size);
    declarations +=
        fmt::format(lookup_source, name, name + "_fn",
                    declared_parameters(first.code()) + std::string(more_parameters(first)),
                    fact("Sizes", fmt::format("{}", fmt::join(sizes, ", "))),
                    first.code().target.is_gpu()
                        ? ""
                        : fmt::format(work_lookup_source, name, declared_parameters(first.code())));
    if (first.code().target.is_fixed_point())
      declarations += fmt::format(shift_lookup_source, name);
  }
  return {library.name + ".h",
          fmt::format(c_header_source, library.name, VOLUTE_VERSION, declarations)};
}

File cpp_header_of(const Library& library) {
  CWriter complex, spans;
  for (const Function& function : library.functions) {
    const std::vector<TypedPointer> pointers = typed_pointers(function.code());
    const std::string_view linkage = function.is_inline ? "static inline" : "inline";
    if (joined(pointers, "{name}") != joined(pointers, "{argument}")) {
      complex.blank();
      complex.open("{} int {}({}{})", linkage, function.name, joined(pointers, "{element} *{name}"),
                   more_parameters(function));
      complex.line("return {}({}{});", function.name, joined(pointers, "{argument}"),
                   function.code().target.is_gpu() ? ", batch, stream" : "");
      complex.close();
    }
    if (function.code().target.is_gpu()) continue;
    spans.blank();
    spans.open("{} int {}({})", linkage, function.name,
               joined(pointers, "std::span<{element}> {name}"));
    spans.line("if ({}) return -1;", joined(pointers, "{name}.size() < {length}", " || "));
    spans.line("return {}({});", function.name, joined(pointers, "{name}.data()"));
    spans.close();
  }
  for (const DistributedFunction& function : library.distributed) {
    const std::vector<TypedPointer> pointers = typed_pointers(function);
    if (joined(pointers, "{name}") == joined(pointers, "{argument}")) continue;
    complex.blank();
    complex.open("inline int {0}({0}_plan *plan, {1})", function.name,
                 joined(pointers, "{element} *{name}"));
    complex.line("return {}(plan, {});", function.name, joined(pointers, "{argument}"));
    complex.close();
  }
  return {library.name + ".hpp",
          fmt::format(cpp_header_source, library.name, complex.text(), spans.text())};
}

}  // namespace volute
