#include "machine/isa.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>

#include "formula/error.hpp"
#include "machine/host.hpp"
#include "machine/shuffles.hpp"

namespace volute {
namespace {

bool always() { return true; }
bool never() { return false; }
bool host_has_sse2() { return host_architecture() == Architecture::X86_64; }
bool host_has_neon() { return host_architecture() == Architecture::AArch64; }

/// Scalar code works on pairs, which for q15 are the packed instructions of a Cortex-M4. SSE2 has
/// no rounded product. In `wasm` and `generic`, products of 64 bits are slower than scalar ones.
std::optional<Isa> on_integers(Isa isa, Precision precision) {
  isa.fma = isa.negated_addends = isa.duplicating_loads = isa.broadcasting_operands = false;
  isa.halving_adds =
      isa.architecture != Architecture::X86_64 && isa.architecture != Architecture::Wasm;
  const bool only_q15 =
      isa.architecture == Architecture::Wasm || isa.architecture == Architecture::Other;
  if (isa.name == "sse2" || (only_q15 && precision == Precision::Q31)) return std::nullopt;
  if (isa.architecture == Architecture::X86_64)
    isa.shuffles = avx_integer_shuffles;
  else if (isa.architecture != Architecture::ArmM)
    isa.shuffles = neon_integer_shuffles;
  if (isa.architecture) return isa;
  isa.vector_bytes = isa.block_bytes = 2 * bytes_of(precision);
  isa.registers = precision == Precision::Q15 ? 10 : 5;
  isa.complex_arithmetic = isa.microcontroller = true;
  isa.reach = 4095 / bytes_of(precision);
  isa.shuffles = sse2_shuffles;
  return isa;
}

std::vector<std::optional<Isa>> all_on_integers(Precision precision) {
  std::vector<std::optional<Isa>> all;
  for (const Isa& isa : all_isas()) all.push_back(on_integers(isa, precision));
  return all;
}

std::string names_of_isas(std::optional<Precision> precision) {
  std::string names = "native";
  for (const Isa& isa : all_isas()) {
    if (!precision || for_precision(isa, *precision) != nullptr)
      names += fmt::format(", {}", isa.name);
  }
  return names;
}

}  // namespace

const std::vector<Isa>& all_isas() {
  // Scalar comes first, and those of one architecture follow one another, the best last.
  // The table is never destroyed, because a program's destructors may still plan.
  static const auto& isas = *new std::vector<Isa>{
      {.name = "scalar", .reach = 255, .on_host = always},
      // As RISC-V, POWER, s390x and LoongArch all are.
      {.name = "generic",
       .architecture = Architecture::Other,
       .vector_bytes = 16,
       .block_bytes = 16,
       .registers = 32,
       .fma = true,
       .permutes = true,
       .shuffles = neon_shuffles,
       .on_host = always},
      {.name = "sse2",
       .architecture = Architecture::X86_64,
       .vector_bytes = 16,
       .block_bytes = 16,
       .shuffles = sse2_shuffles,
       .on_host = host_has_sse2},
      {.name = "avx2",
       .architecture = Architecture::X86_64,
       .vector_bytes = 32,
       .block_bytes = 16,
       .fma = true,
       .negated_addends = true,
       .duplicating_loads = true,
       .shuffles = avx_shuffles,
       .on_host = host_has_avx2},
      {.name = "avx512",
       .architecture = Architecture::X86_64,
       .vector_bytes = 64,
       .block_bytes = 16,
       .registers = 32,
       .fma = true,
       .negated_addends = true,
       .permutes = true,
       .duplicating_loads = true,
       .broadcasting_operands = true,
       .shuffles = avx_shuffles,
       .on_host = host_has_avx512},
      {.name = "neon",
       .architecture = Architecture::AArch64,
       .vector_bytes = 16,
       .block_bytes = 16,
       .registers = 32,
       .fma = true,
       .permutes = true,
       .shuffles = neon_shuffles,
       .on_host = host_has_neon},
      {.name = "helium",
       .architecture = Architecture::ArmM,
       .vector_bytes = 16,
       .block_bytes = 16,
       .registers = 8,
       .fma = true,
       .permutes = true,
       .complex_arithmetic = true,
       .gathers = true,
       .microcontroller = true,
       .reach = 127,
       .shuffles = helium_shuffles,
       .on_host = never},
      // An engine maps its values to the registers of x86-64 or AArch64, and knows their shuffles.
      {.name = "wasm",
       .architecture = Architecture::Wasm,
       .vector_bytes = 16,
       .block_bytes = 16,
       .permutes = true,
       .hasty_allocator = true,
       .shuffles = neon_shuffles,
       .on_host = never},
  };
  return isas;
}

const Isa* for_precision(const Isa& isa, Precision precision) {
  if (!is_fixed_point(precision))
    return precision == Precision::F64 && isa.architecture == Architecture::ArmM ? nullptr : &isa;
  static const auto &narrow = *new auto(all_on_integers(Precision::Q15)),
                    &wide = *new auto(all_on_integers(Precision::Q31));
  for (const std::optional<Isa>& each : precision == Precision::Q15 ? narrow : wide) {
    if (each && each->name == isa.name) return &*each;
  }
  return nullptr;
}

const Isa& cuda_isa() {
  static const Isa isa{.name = "cuda",
                       .registers = 64,
                       .fma = true,
                       .negated_addends = true,
                       .on_host = never,
                       .gpu = true};
  return isa;
}

const Isa& find_isa(std::string_view name, std::optional<Precision> precision) {
  const auto offered = [&](const Isa& isa) {
    return precision ? for_precision(isa, *precision) : &isa;
  };
  const std::vector<Isa>& isas = all_isas();
  const auto found = std::find_if(isas.rbegin(), isas.rend(), [&](const Isa& isa) {
    if (name != "native") return name == isa.name;
    return (!isa.architecture || isa.architecture == host_architecture()) && isa.on_host() &&
           offered(isa) != nullptr;
  });
  if (found != isas.rend() && offered(*found) != nullptr) return *offered(*found);
  const std::string others =
      "choose one of " + names_of_isas(precision) + ", several between commas, or portable";
  if (found == isas.rend())
    throw BadInput(fmt::format("unknown instruction set '{:.60}'", name), others);
  throw BadInput(fmt::format("{} has no instructions for {}", name, name_of(precision.value())),
                 "use --precision f32, or " + others);
}

std::vector<const Isa*> find_isas(std::string_view names, std::optional<Precision> precision) {
  const bool portable = names == "portable";
  if (!portable && names.find(',') == std::string_view::npos) return {&find_isa(names, precision)};
  std::set<std::string_view> named{"scalar"};
  for (std::size_t first = 0, last = 0; !portable && first <= names.size(); first = last + 1) {
    last = std::min(names.find(',', first), names.size());
    const std::string_view name = names.substr(first, last - first);
    if (name.empty() || name == "portable")
      throw BadInput(fmt::format("'{:.60}' is not a list of instruction sets", names),
                     "write a list like sse2,avx2; portable stands alone");
    named.insert(find_isa(name, precision).name);
  }
  std::vector<const Isa*> isas;
  for (const Isa& isa : all_isas()) {
    const Isa* const offered = precision ? for_precision(isa, *precision) : &isa;
    if (portable ? offered != nullptr && !isa.microcontroller : named.contains(isa.name))
      isas.push_back(offered);
  }
  return isas;
}

bool is_built_for(Architecture architecture, const Isa& isa,
                  const std::vector<const Isa*>& variants) {
  if (isa.architecture != Architecture::Other)
    return isa.architecture.value_or(architecture) == architecture;
  return std::ranges::none_of(variants, [&](const Isa* each) {
    return each != &isa && each->architecture == architecture;
  });
}

Size most_in_one_build(const std::vector<const Isa*>& variants, const std::vector<Size>& amounts) {
  Size most = 0;
  for (const Isa* own : variants) {
    Size sum = 0;
    for (std::size_t i = 0; i < variants.size(); ++i) {
      if (is_built_for(own->architecture.value_or(Architecture::Other), *variants[i], variants))
        sum += amounts[i];
    }
    most = std::max(most, sum);
  }
  return most;
}

bool runs_here(const Isa& isa, const std::vector<const Isa*>& variants) {
  if (!isa.on_host() || !isa.architecture || variants.size() == 1) return isa.on_host();
  const std::optional<Architecture> host = host_architecture();
  return host && is_built_for(*host, isa, variants);
}

const Isa& pick_for_host(const std::vector<const Isa*>& isas) {
  const auto found = std::find_if(isas.rbegin(), isas.rend(),
                                  [&](const Isa* isa) { return runs_here(*isa, isas); });
  return found != isas.rend() ? **found : *isas.back();
}

}  // namespace volute
