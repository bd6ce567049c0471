#include "formula/spl/schedule.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "formula/error.hpp"

namespace volute {
namespace {

using ChoiceWord = std::pair<Choice, std::string_view>;

constexpr std::array choice_words{
    ChoiceWord{Choice::Unroll, "unroll"},
    ChoiceWord{Choice::Pairs, "pairs"},
    ChoiceWord{Choice::Narrow, "narrow"},
    ChoiceWord{Choice::Overlap, "overlap"},
    ChoiceWord{Choice::Blocked, "blocked"},
    ChoiceWord{Choice::Planar, "planar"},
    ChoiceWord{Choice::Compact, "compact"},
    ChoiceWord{Choice::DepthFirst, "depthfirst"},
    ChoiceWord{Choice::Registers, "registers"},
    ChoiceWord{Choice::Buffered, "buffered"},
    ChoiceWord{Choice::LoadsFirst, "loadsfirst"},
    ChoiceWord{Choice::Tiled, "tiled"},
    ChoiceWord{Choice::Factored, "factored"},
    ChoiceWord{Choice::Prefetch, "prefetch"},
    ChoiceWord{Choice::Ahead, "ahead"},
    ChoiceWord{Choice::Serial, "serial"},
    ChoiceWord{Choice::Busy, "busy"},
    ChoiceWord{Choice::Lean, "lean"},
    ChoiceWord{Choice::Crowded, "crowded"},
    ChoiceWord{Choice::Sparse, "sparse"},
    ChoiceWord{Choice::Direct, "direct"},
    ChoiceWord{Choice::Computed, "computed"},
    ChoiceWord{Choice::Tableless, "tableless"},
};

}  // namespace

std::string to_string(Schedule schedule, std::string_view separator) {
  std::string text;
  for (const auto& [choice, word] : choice_words) {
    if (!schedule.has(choice)) continue;
    if (!text.empty()) text += separator;
    text += word;
  }
  return text;
}

Choice parse_choice(std::string_view word) {
  Schedule all;
  for (const auto& [choice, known] : choice_words) {
    if (known == word) return choice;
    all = all | Schedule{choice};
  }
  throw BadInput(fmt::format("unknown choice '{:.60}'", word),
                 "the choices are " + to_string(all, ", "));
}

}  // namespace volute
