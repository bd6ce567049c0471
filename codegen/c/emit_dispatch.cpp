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

const Platform& platform_of(const ir::Section& variant) {
  return Intrinsics(variant.target).platform();
}

/// The variants that one build has, the best first. Any processor runs the last.
struct VariantGroup {
  std::string_view condition;
  std::vector<std::size_t> variants;
};

/// All but the one that is left when no condition holds.
std::vector<VariantGroup> variant_groups_of(const ir::Module& module) {
  std::vector<VariantGroup> all;
  for (std::size_t variant = 1; variant < module.variants.size(); ++variant) {
    const Platform& platform = platform_of(module.variants[variant]);
    if (all.empty() || all.back().condition != platform.condition)
      all.push_back({platform.condition, {0}});
    std::vector<std::size_t>& variants = all.back().variants;
    if (!platform.cpuid_bits) variants.clear();
    variants.insert(variants.begin(), variant);
  }
  return all;
}

}  // namespace

std::string condition_for(const ir::Module& module, std::size_t variant) {
  if (variant > 0) return std::string(platform_of(module.variants[variant]).condition);
  std::vector<std::string> elsewhere;
  for (const auto& [condition, variants] : variant_groups_of(module)) {
    if (variants.back() != variant) elsewhere.push_back(fmt::format("!({})", condition));
  }
  return fmt::format("{}", fmt::join(elsewhere, " && "));
}

void emit_detection(const ir::Module& module, CWriter& writer) {
  for (const auto& [condition, variants] : variant_groups_of(module)) {
    if (variants.size() == 1) continue;
    std::string best;
    for (std::size_t i = 0; i + 1 < variants.size(); ++i) {
      const ir::Section& variant = module.variants[variants[i]];
      best += fmt::format("volute_supports({:#x}) ? {} /* {} */\n            : ",
                          fmt::join(platform_of(variant).cpuid_bits.value(), ", "), i + 1,
                          variant.target.isa->name);
    }
    writer.verbatim(fmt::format(
        "#if {}\n{}#endif\n\n", condition,
        fmt::format(x86_detection, module.name, best + std::to_string(variants.size()))));
  }
}

void emit_choice(const ir::Module& module, const std::function<void(std::size_t)>& emit_statements,
                 CWriter& writer) {
  const char* directive = "if";
  for (const auto& [condition, variants] : variant_groups_of(module)) {
    writer.verbatim(fmt::format("#{} {}\n", std::exchange(directive, "elif"), condition));
    if (variants.size() == 1) {
      emit_statements(variants.front());
      continue;
    }
    writer.open("switch ({}_variant())", module.name);
    for (std::size_t i = 0; i < variants.size(); ++i) {
      writer.open("{}:", i + 1 < variants.size() ? fmt::format("case {}", i + 1) : "default");
      emit_statements(variants[i]);
      writer.line("break;");
      writer.close();
    }
    writer.close();
  }
  writer.verbatim("#else\n");
  emit_statements(0);
  writer.verbatim("#endif\n");
}

}  // namespace volute
