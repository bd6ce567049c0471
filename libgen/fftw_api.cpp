// FFTW's interface over the functions of a library.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "codegen/c/prelude.hpp"
#include "codegen/c/writer.hpp"
#include "fftw/problems.hpp"
#include "fftw/sources.hpp"
#include "libgen/files.hpp"

namespace volute {
namespace {

constexpr std::string_view offer_source =
    R"(/* A function of the library, with the dimensions of its problem and the points of its axes. */
typedef struct {
  int (*init)(void);
  volute_code code;
  int split, in_place, count;
  const volute_dim* dims;
  ptrdiff_t points;
} fftw_offer;
)";

constexpr std::string_view solver_source =
#include "fftw_hints.inc"
    "\n"
#include "fftw_offers.inc"
    "\n"
#include "fftw_services.inc"
    ;

/// The lines of a manifest that undo whichever of its defaults would keep a transform from serving.
std::string resets_of(const Options& defaults) {
  return fmt::format("{}{}{}", defaults.norm != Norm::None ? R"(norm = \"none\"\n)" : "",
                     defaults.layout.split ? R"(split = false\n)" : "",
                     defaults.layout.transforms() > 1 ? R"(batch = 1\n)" : "");
}

std::string offers_of(const Library& library, Precision precision) {
  const std::string prefix = fftw::in_precision("fftw_", precision);
  CWriter layouts, offers;
  offers.open("static const {0}offer {0}offers[] =", prefix);
  for (const Function& function : library.functions) {
    const Code& code = function.code();
    const std::optional<std::vector<volute_dim>> dims = fftw::dims_of(function.specification);
    if (!dims || code.target.precision != precision) continue;
    std::vector<std::string> items;
    Size points = 1;
    for (const auto& [kind, n, strides] : *dims) {
      items.push_back(
          fmt::format("{{{}, {}, {{{}}}}}", fftw::kind_name(kind), n, fmt::join(strides, ", ")));
      points *= kind == VOLUTE_LOOP ? 1 : n;
    }
    layouts.line("static const volute_dim {}of_{}[] = {{{}}};", prefix, function.name,
                 fmt::join(items, ", "));
    const OperationCount count = count_operations(code);
    const DataLayout& layout = function.specification.layout;
    offers.line(
        "{{{0}_init, {{(void (*)(void)){0}, \"{0}\", {{{1}, {2}}}, {{{3}, {4}, {5}}}, NULL}},",
        function.name, code.input().origin, code.output().origin, count.add, count.mul, count.fma);
    offers.line(" {:d}, {:d}, {}, {}of_{}, {}}},", layout.split, layout.in_place, dims->size(),
                prefix, function.name, points);
  }
  offers.line("{{NULL, {{NULL, NULL, {{0}}, {{0}}, NULL}}, 0, 0, 0, NULL, 0}}}};");
  return fmt::format(
      "static const char {0}library[] = \"{1}\", {0}options[] = \"precision = \\\"{2}\\\"\\n{3}\";"
      "\n\n{4}\n{5}",
      prefix, library.name, name_of(precision), resets_of(library.defaults), layouts.text(),
      offers.text());
}

}  // namespace

File fftw_source_of(const Library& library, Precision precision) {
  const auto own = [&](std::string_view text) { return fftw::in_precision(text, precision); };
  return {library.name + own("_fftw_api.c"),
          with_prelude(fmt::format("{}{}\n{}\n{}", own(fftw::interface_text()), own(offer_source),
                                   offers_of(library, precision), own(solver_source)))};
}

}  // namespace volute
