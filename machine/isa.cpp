#include "machine/isa.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>

#include "formula/error.hpp"

namespace volute {
namespace {

std::vector<Shuffle> sse2_shuffles(Size block_lanes) {
  if (block_lanes == 2) {
    return {{ShuffleKind::InterleaveLow, 0, 0, {0, 2}},
            {ShuffleKind::InterleaveHigh, 0, 0, {1, 3}},
            {ShuffleKind::Select, 1, 2, {1, 2}},
            {ShuffleKind::Select, 2, 2, {0, 3}}};
  }
  std::vector<Shuffle> shuffles{{ShuffleKind::InterleaveLow, 0, 0, {0, 4, 1, 5}},
                                {ShuffleKind::InterleaveHigh, 0, 0, {2, 6, 3, 7}}};
  for (int bits = 0; bits < 256; ++bits) {
    shuffles.push_back(
        {ShuffleKind::Select, bits, 0, {bits % 4, bits / 4 % 4, 4 + bits / 16 % 4, 4 + bits / 64}});
  }
  return shuffles;
}

std::vector<Shuffle> avx_shuffles(Size block_lanes) {
  const auto lanes = static_cast<int>(block_lanes);
  std::vector<Shuffle> shuffles;
  for (int mask = 1; mask + 1 < 1 << lanes; ++mask) {
    Shuffle& blend = shuffles.emplace_back(Shuffle{ShuffleKind::Blend, mask, lanes, {}});
    for (int lane = 0; lane < lanes; ++lane)
      blend.pattern.push_back(lane + (mask >> lane & 1) * lanes);
  }
  const std::vector<Shuffle> older = sse2_shuffles(block_lanes);
  shuffles.insert(shuffles.end(), older.begin(), older.end());
  return shuffles;
}

std::vector<Shuffle> neon_shuffles(Size block_lanes) {
  using Kind = ShuffleKind;
  if (block_lanes == 2) {
    return {{Kind::InterleaveLow, 0, 0, {0, 2}},
            {Kind::InterleaveHigh, 0, 0, {1, 3}},
            {Kind::Slide, 1, 0, {1, 2}},
            {Kind::Insert, 1 + 4 * 1, 0, {0, 3}}};
  }
  std::vector<Shuffle> shuffles{
      {Kind::SwapNeighbours, 0, 0, {1, 0, 3, 2}}, {Kind::InterleaveLow, 0, 0, {0, 4, 1, 5}},
      {Kind::InterleaveHigh, 0, 0, {2, 6, 3, 7}}, {Kind::InterleaveEven, 0, 0, {0, 4, 2, 6}},
      {Kind::InterleaveOdd, 0, 0, {1, 5, 3, 7}},  {Kind::EvenLanes, 0, 0, {0, 2, 4, 6}},
      {Kind::OddLanes, 0, 0, {1, 3, 5, 7}},       {Kind::LowHalves, 0, 0, {0, 1, 4, 5}},
      {Kind::HighHalves, 0, 0, {2, 3, 6, 7}}};
  for (int by = 1; by < 4; ++by)
    shuffles.push_back({Kind::Slide, by, 0, {by, by + 1, by + 2, by + 3}});
  // The immediate of an insertion is the lane that it writes, plus four times the one that it
  // reads.
  for (int lanes = 0; lanes < 16; ++lanes) {
    shuffles.push_back({Kind::Insert, lanes, 0, {0, 1, 2, 3}});
    shuffles.back().pattern[lanes % 4] = 4 + lanes / 4;
  }
  return shuffles;
}

bool always() { return true; }
bool never() { return false; }

#if defined(__x86_64__)
constexpr auto host_has_sse2 = always, host_has_neon = never;
bool host_has_avx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }
bool host_has_avx512() {
  return host_has_avx2() && __builtin_cpu_supports("avx512f") &&
         __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}
#elif defined(__AARCH64EL__)
constexpr auto host_has_neon = always, host_has_sse2 = never, host_has_avx2 = never,
               host_has_avx512 = never;
#else
constexpr auto host_has_neon = never, host_has_sse2 = never, host_has_avx2 = never,
               host_has_avx512 = never;
#endif

}  // namespace

std::optional<Architecture> host_architecture() {
  if (host_has_sse2()) return Architecture::X86_64;
  return host_has_neon() ? std::optional(Architecture::AArch64) : std::nullopt;
}

const std::vector<Isa>& all_isas() {
  // Scalar comes first, and those of one architecture follow one another, the best last.
  // The table is never destroyed, because a program's destructors may still plan.
  static const auto& isas = *new std::vector<Isa>{
      {.name = "scalar", .on_host = always},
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
  };
  return isas;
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

const Isa& find_isa(std::string_view name) {
  const std::vector<Isa>& isas = all_isas();
  const auto found = std::find_if(isas.rbegin(), isas.rend(), [&](const Isa& isa) {
    return name == "native" ? isa.on_host() : name == isa.name;
  });
  if (found != isas.rend()) return *found;
  std::string known = "native";
  for (const Isa& isa : isas) known += fmt::format(", {}", isa.name);
  throw BadInput(fmt::format("unknown instruction set '{:.60}'", name),
                 "choose one of " + known + ", several between commas, or portable");
}

std::vector<const Isa*> find_isas(std::string_view names) {
  const bool portable = names == "portable";
  if (!portable && names.find(',') == std::string_view::npos) return {&find_isa(names)};
  std::set<const Isa*> named{&find_isa("scalar")};
  for (std::size_t first = 0, last = 0; !portable && first <= names.size(); first = last + 1) {
    last = std::min(names.find(',', first), names.size());
    const std::string_view name = names.substr(first, last - first);
    if (name.empty() || name == "portable")
      throw BadInput(fmt::format("'{:.60}' is not a list of instruction sets", names),
                     "write a list like sse2,avx2; portable stands alone, and means all of them");
    named.insert(&find_isa(name));
  }
  std::vector<const Isa*> isas;
  for (const Isa& isa : all_isas()) {
    if (portable || named.contains(&isa)) isas.push_back(&isa);
  }
  return isas;
}

const Isa& pick_for_host(const std::vector<const Isa*>& isas) {
  const auto found =
      std::find_if(isas.rbegin(), isas.rend(), [](const Isa* isa) { return isa->on_host(); });
  return found != isas.rend() ? **found : *isas.back();
}

}  // namespace volute
