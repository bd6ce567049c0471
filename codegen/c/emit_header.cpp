#include "codegen/c/emit_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "codegen/c/header_opening.hpp"
#include "codegen/c/intrinsics.hpp"
#include "codegen/c/printer.hpp"

namespace volute {
namespace {

constexpr std::string_view declarations_source = R"({includes}
{lengths}{shift}#define {macro}_WORK_BYTES {work_bytes} /* scratch that {name}_work needs */

#ifdef __cplusplus
extern "C" {{
#endif

/* Needs no set-up. Gives 0, or non-zero if it could not get memory. Any number of threads may call
 * it at once. */
{linkage}int {name}({parameters});

/* Fills the tables, if they are too large to be constants. Gives 0 on success. */
{linkage}int {name}_init(void);

/* The same transform, after {name}_init, with the caller's scratch. {waiting} */
{linkage}void {name}_work({parameters}, void *work);
{many}
#ifdef __cplusplus
}}
#endif
)";

constexpr std::string_view inline_macro = R"(
#ifndef VOLUTE_INLINE
#define VOLUTE_INLINE static inline
#endif
)";

constexpr std::string_view many_source = R"(
/* Like {0}, for any count of transforms. Value j of transform i is i*dist + j*stride values from
 * its pointer, where a complex value counts once and the padding of rows counts too. The transforms
 * run in any order, so none may write what another reads or writes, even where a fixed batch may. */
{1}int {0}_many({2}, size_t count,
    ptrdiff_t in_stride, ptrdiff_t in_dist, ptrdiff_t out_stride, ptrdiff_t out_dist);
)";

std::string processor_facts(const Function& function) {
  const Code& code = function.code();
  if (function.variants.size() == 1)
    return fact("Operations", operations_in_words(code)) +
           fact("Processor", std::string(Intrinsics(code.target).platform().processor));
  std::string facts = fact("Processor", "any; the last of these variants that it can run is used");
  for (const Variant& variant : function.variants)
    facts += fact(variant.code.target.isa->name, operations_in_words(variant.code));
  return facts;
}

}  // namespace

std::string machine_facts(const Function& function) {
  const Code& code = function.code();
  std::string facts = processor_facts(function);
  if (code.target.threads > 1) {
    facts +=
        fact("Threads", function.is_threaded()
                            ? fmt::format("up to {}, if it is compiled and linked with -fopenmp",
                                          code.target.threads)
                            : "one, because its ruletree does not divide the work");
  }
  return facts;
}

std::string macro_prefix(std::string name) {
  for (char& letter : name) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return name;
}

std::string declared_parameters(const Code& code) {
  std::vector<ir::Expr> arrays = arrays_of(code);
  auto diagonal = arrays.end() - count_of(code.diagonals());
  for (const BufferId id : code.diagonals())
    *diagonal = ir::variable(code.program.buffers[id].name, (*diagonal)->type), ++diagonal;
  std::vector<std::string> items(arrays.size());
  std::ranges::transform(arrays, items.begin(), declaration_of);
  return fmt::format("{}", fmt::join(items, ", "));
}

std::string linkage_of(const Function& function) {
  return function.is_inline ? "VOLUTE_INLINE " : function.is_part ? "static " : "";
}

std::string emit_header(const Function& function, const std::string& code) {
  return fmt::format(
      "{}{}\n{}{}#endif\n",
      header_opening(heading_of(function), contract_facts(function) + machine_facts(function)),
      declarations_of(function), code, code.empty() ? "" : "\n");
}

std::string declarations_of(const Function& function) {
  using fmt::arg;
  const Code& code = function.code();
  const std::optional<Shift>& shift = function.specification.layout.shift;
  return fmt::format(
      fmt::runtime(declarations_source), arg("name", function.name),
      arg("macro", macro_prefix(function.name)), arg("linkage", linkage_of(function)),
      arg("real", c_name_of(code.target.precision)),

      arg("includes", fmt::format("{}{}{}", includes_for(function),
                                  function.has_many() ? "\n#include <stddef.h>\n" : "",
                                  function.is_inline ? inline_macro : "")),
      arg("lengths", length_macros(
                         function, "LEN", [](const ArrayMap& map) { return map.length; }, true)),
      arg("shift", shift ? fmt::format("#define {}_SHIFT {} /* the output is the result times "
                                       "2^-{} */\n",
                                       macro_prefix(function.name), shift->bits, shift->bits)
                         : ""),
      arg("waiting", function.is_threaded() ? "Only OpenMP allocates or waits."
                                            : "It never allocates or waits."),
      arg("work_bytes", function.work_bytes()), arg("parameters", declared_parameters(code)),
      arg("many", function.has_many() ? fmt::format(many_source, function.name,
                                                    linkage_of(function), declared_parameters(code))
                                      : ""));
}

}  // namespace volute
