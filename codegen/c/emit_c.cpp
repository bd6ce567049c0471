#include "codegen/c/emit_c.hpp"

#include <fmt/format.h>

#include "codegen/c/emit_dispatch.hpp"
#include "codegen/c/emit_header.hpp"
#include "codegen/c/header_opening.hpp"
#include "codegen/c/prelude.hpp"
#include "codegen/c/printer.hpp"
#include "codegen/ir/build.hpp"

namespace volute {
namespace {

// In each text, {0} is the name, and {1} the linkage of an entry point.

constexpr std::string_view no_init = R"({1}int {0}_init(void) {{ return 0; }}
)";

// {2} is the procedure that fills the tables.
constexpr std::string_view init_once = R"({1}int {0}_init(void) {{
  static void *volatile done, *volatile lock;
  return volute_once(&done, &lock, {2});
}}
)";

// {1} is the number of slots. MSVC has no destructors, but in a DLL its atexit serves as one.
constexpr std::string_view kept_pool =
    R"(/* Scratch is kept between calls, so that a call takes no fresh pages from the system. */
static void *volatile {0}_spare[{1}];

#if VOLUTE_HAS_SYSTEM
#if defined(__GNUC__) || defined(__clang__)
__attribute__((destructor))
#endif
static void {0}_release(void) {{
  for (int slot = 0; slot < {1}; ++slot) free(volute_put_aside(&{0}_spare[slot], NULL));
}}
#endif

static void *{0}_take(size_t bytes) {{
  for (int slot = 0; slot < {1}; ++slot) {{
    void *const buffer = volute_put_aside(&{0}_spare[slot], NULL);
    if (buffer) return buffer;
  }}
#if VOLUTE_HAS_SYSTEM && !defined(__GNUC__) && !defined(__clang__)
  static void *volatile registered;
  if (!VOLUTE_EXCHANGE(&registered, (void *)&registered)) atexit({0}_release);
#endif
  return malloc(bytes);
}}

static void {0}_keep(void *buffer) {{
  for (int slot = 0; slot < {1} && buffer; ++slot) buffer = volute_put_aside(&{0}_spare[slot], buffer);
  free(buffer);
}}

)";

}  // namespace

std::string emit_code(const Function& function, Definitions& definitions) {
  const ir::Module module = ir::module_of(function);
  Printer printer(module, linkage_of(function), definitions);
  CWriter writer;
  for (std::size_t variant = 0; variant < module.variants.size(); ++variant) {
    const std::string condition = condition_for(module, variant);
    if (!condition.empty()) writer.line("#if {}", condition);
    definitions.set_condition(condition);
    writer.verbatim(preamble_of(module.variants[variant].target.isa));
    printer.print(module.variants[variant], variant == 0, writer);
    if (!condition.empty()) writer.line("#endif\n");
  }
  emit_detection(module, writer);
  if (module.kept_buffers > 0)
    writer.verbatim(fmt::format(kept_pool, module.name, module.kept_buffers));
  printer.print(module.entry_points, true, writer);
  writer.verbatim(fmt::format(fmt::runtime(module.fill.empty() ? no_init : init_once), module.name,
                              linkage_of(function), module.fill));
  return writer.take_text();
}

Sources emit_c(const Function& function) {
  Definitions own;
  std::string code = with_prelude(emit_code(function, own));
  if (function.is_inline) return {function.name, emit_header(function, code)};
  return {function.name, emit_header(function, ""),
          source_opening(heading_of(function)) + std::move(code)};
}

}  // namespace volute
