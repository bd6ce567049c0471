#include "codegen/c/emit_dispatch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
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

/// `generic` serves the architectures that have no variant of their own.
std::string architecture_of(const ir::Module& module, const ir::Section& variant) {
  std::vector<std::string_view> terms{platform_of(variant).condition};
  if (variant.target.isa->architecture == Architecture::Other) {
    for (const ir::Section& other : module.variants) {
      const std::string_view own = platform_of(other).condition;
      if (!own.empty() && std::ranges::count(terms, own) == 0) terms.push_back(own);
    }
  }
  return fmt::format("{}", fmt::join(terms, " && !"));
}

/// An unoptimised build of several variants has the scalar one alone.
std::string vector_condition(const ir::Module& module, const ir::Section& variant) {
  return architecture_of(module, variant) + " && VOLUTE_OPTIMISED";
}

/// The variants that one build has, the best first. Any processor runs the last.
struct VariantGroup {
  std::string condition;
  std::vector<std::size_t> variants;
};

/// All but the one that is left when no condition holds.
std::vector<VariantGroup> variant_groups_of(const ir::Module& module) {
  std::vector<VariantGroup> all;
  for (std::size_t variant = 1; variant < module.variants.size(); ++variant) {
    const Platform& platform = platform_of(module.variants[variant]);
    const std::string condition = vector_condition(module, module.variants[variant]);
    if (all.empty() || all.back().condition != condition) all.push_back({condition, {0}});
    std::vector<std::size_t>& variants = all.back().variants;
    if (!platform.cpuid_bits) variants.clear();
    variants.insert(variants.begin(), variant);
  }
  return all;
}

}  // namespace

std::string condition_for(const ir::Module& module, std::size_t variant) {
  if (variant > 0) return vector_condition(module, module.variants[variant]);
  const std::vector<VariantGroup> groups = variant_groups_of(module);
  const auto ends_in_scalar = [](const VariantGroup& each) { return each.variants.back() == 0; };
  const bool any_does = std::ranges::any_of(groups, ends_in_scalar);
  std::vector<std::string> served;
  for (const VariantGroup& group : groups) {
    const ir::Section& last = module.variants[group.variants.back()];
    if (ends_in_scalar(group)) continue;
    served.push_back(any_does ? '(' + architecture_of(module, last) + ')'
                              : std::string(platform_of(last).condition));
  }
  return served.empty() ? "" : fmt::format("!VOLUTE_OPTIMISED || !({})", fmt::join(served, " || "));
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
