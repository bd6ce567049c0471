#include "codegen/c/emit_dispatch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "codegen/c/intrinsics.hpp"

namespace volute {
namespace {

// {0} is the name, and {1} the expression that finds the number of the best variant.
constexpr std::string_view x86_detection =
    R"(/* The number of the best variant. Asking the processor is slow, so the answer is kept. */
static int {0}_variant(void) {{
  static int known;
  int variant = VOLUTE_PEEK(known);
  if (variant == 0) {{
    variant = {1};
    VOLUTE_POKE(known, variant);
  }}
  return variant;
}}
)";

const Platform& platform_of(const Variant& variant) {
  return Intrinsics(variant.code.target).platform();
}

/// The variants that one build has, the best first. Any processor runs the last.
struct Architecture {
  std::string_view condition;
  std::vector<const Variant*> variants;
};

/// All but the one that is left when no condition holds.
std::vector<Architecture> architectures_of(const Function& function) {
  std::vector<Architecture> all;
  for (const Variant& variant : function.variants) {
    const Platform& platform = platform_of(variant);
    if (platform.condition.empty()) continue;
    if (all.empty() || all.back().condition != platform.condition)
      all.push_back({platform.condition, {&function.variants.front()}});
    std::vector<const Variant*>& variants = all.back().variants;
    if (!platform.cpuid_bits) variants.clear();
    variants.insert(variants.begin(), &variant);
  }
  return all;
}

}  // namespace

std::string condition_for(const Function& function, const Variant& variant) {
  if (&variant != &function.variants.front()) return std::string(platform_of(variant).condition);
  std::vector<std::string> elsewhere;
  for (const auto& [condition, variants] : architectures_of(function)) {
    if (variants.back() != &variant) elsewhere.push_back(fmt::format("!({})", condition));
  }
  return fmt::format("{}", fmt::join(elsewhere, " && "));
}

void emit_detection(const Function& function, CWriter& writer) {
  for (const auto& [condition, variants] : architectures_of(function)) {
    if (variants.size() == 1) continue;
    std::string best;
    for (std::size_t i = 0; i + 1 < variants.size(); ++i) {
      best += fmt::format("volute_supports({:#x}) ? {} /* {} */\n            : ",
                          fmt::join(platform_of(*variants[i]).cpuid_bits.value(), ", "), i + 1,
                          variants[i]->code.target.isa->name);
    }
    writer.verbatim(fmt::format(
        "#if {}\n{}#endif\n\n", condition,
        fmt::format(x86_detection, function.name, best + std::to_string(variants.size()))));
  }
}

void emit_choice(const Function& function,
                 const std::function<std::string(const Variant&)>& statement, CWriter& writer) {
  const char* directive = "if";
  for (const auto& [condition, variants] : architectures_of(function)) {
    writer.verbatim(fmt::format("#{} {}\n", std::exchange(directive, "elif"), condition));
    if (variants.size() == 1) {
      writer.line("{};", statement(*variants.front()));
      continue;
    }
    writer.open("switch ({}_variant())", function.name);
    for (std::size_t i = 0; i + 1 < variants.size(); ++i)
      writer.line("case {}: {}; break;", i + 1, statement(*variants[i]));
    writer.line("default: {};", statement(*variants.back()));
    writer.close();
  }
  writer.verbatim("#else\n");
  writer.line("{};", statement(function.variants.front()));
  writer.verbatim("#endif\n");
}

}  // namespace volute
