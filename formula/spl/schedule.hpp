// A schedule holds the decisions about an implementation that are not algebra. It belongs to a node
// of a ruletree, survives the tree's expansion as a tag, and holds for everything below the node
// that does not say otherwise.
//
// A new parameter needs a name in the enumeration, a row in the table, and a pass that reads it.
// Timed searches then try it.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "formula/number/integers.hpp"

namespace volute {

/// docs/schedules.md says what each one does.
enum class Parameter {
  Unroll,
  Pairs,
  VectorBytes,
  Overlap,
  Blocked,
  Planar,
  Compact,
  DepthFirst,
  Registers,
  Buffered,
  LoadsFirst,
  Interleaved,
  Aligned,
  Tiled,
  Streamed,
  Factored,
  Prefetch,
  Ahead,
  Abreast,
  Serial,
  Prescaled,
  Shared,
  Enclosed,
  ValuesPerThread,
  ThreadsPerBlock,
  ResidentBlocks,
  Direct,
  Computed,
};

/// The value of a parameter. The default is "on, with the amount that suits the machine".
struct Amount {
  enum class Kind : std::uint8_t { Off, Percent, Number };

  Kind kind = Kind::Percent;
  std::int32_t value = 100;

  static constexpr Amount off() { return {Kind::Off, 0}; }
  /// Of the amount that suits the machine, so that one schedule serves several targets.
  static constexpr Amount percent(std::int32_t share) { return {Kind::Percent, share}; }
  static constexpr Amount exactly(std::int32_t number) { return {Kind::Number, number}; }

  friend bool operator==(const Amount&, const Amount&) = default;
};

struct ParameterInfo {
  enum class Targets { All, Processors, Gpus };

  Parameter parameter;
  std::string_view name;
  /// Those for which a search tries it.
  Targets targets = Targets::Processors;
  /// What its number counts. A parameter without a unit is only on or off.
  std::string_view unit{};
  /// The values that a search tries first, beside off.
  std::array<Amount, 2> tried{Amount{}, Amount::off()};
};

/// In the order of the enumeration.
inline constexpr std::array all_parameters = [] {
  using enum Parameter;
  using enum ParameterInfo::Targets;
  constexpr Amount half = Amount::percent(50), twice = Amount::percent(200);
  return std::to_array<ParameterInfo>({
      {Unroll, "unroll"},
      {Pairs, "pairs"},
      {VectorBytes,
       "vector_bytes",
       Processors,
       "bytes of the widest vector",
       {half, Amount::off()}},
      {Overlap, "overlap"},
      {Blocked, "blocked"},
      {Planar, "planar"},
      {Compact, "compact"},
      {DepthFirst, "depthfirst", Processors, "bytes of a block"},
      {Registers, "registers", Processors, "inputs of the codelets of one stage"},
      {Buffered, "buffered", All},
      {LoadsFirst, "loadsfirst"},
      {Interleaved, "interleaved", Processors, "instructions to look ahead"},
      {Aligned, "aligned"},
      {Tiled, "tiled", Processors, "bytes of a tile", {Amount{}, Amount::exactly(16384)}},
      {Streamed, "streamed", Processors, "bytes of the shorter runs"},
      {Factored,
       "factored",
       Processors,
       "bytes of the largest table that stays whole",
       {Amount{}, Amount::exactly(8192)}},
      {Prefetch, "prefetch", Processors, "instructions ahead"},
      {Ahead, "ahead"},
      {Abreast, "abreast", Processors, "transforms"},
      {Serial, "serial"},
      {Prescaled, "prescaled"},
      {Shared, "shared"},
      {Enclosed, "enclosed", All, "", {Amount::off(), Amount::off()}},
      {ValuesPerThread, "values_per_thread", Gpus, "complex values", {twice, half}},
      {ThreadsPerBlock, "threads_per_block", Gpus, "threads", {twice, half}},
      {ResidentBlocks, "resident_blocks", Gpus, "blocks", {twice, half}},
      {Direct, "direct", Gpus},
      {Computed,
       "computed",
       Gpus,
       "bytes of the largest table that is stored",
       {Amount{}, Amount::exactly(0)}},
  });
}();

class Schedule {
 public:
  constexpr Schedule() = default;
  /// With these parameters on.
  constexpr Schedule(std::initializer_list<Parameter> parameters) {
    for (const Parameter parameter : parameters) amounts_[place_of(parameter)] = Amount{};
  }

  /// Nothing if the parameter is left to the nodes above.
  [[nodiscard]] constexpr std::optional<Amount> operator[](Parameter parameter) const {
    return amounts_[place_of(parameter)];
  }
  [[nodiscard]] bool has(Parameter parameter) const {
    return (*this)[parameter].value_or(Amount::off()) != Amount::off();
  }
  /// The parameter's number, from 0 on, given the one that suits the machine. It is that one too
  /// if the parameter is not on.
  [[nodiscard]] Size amount(Parameter parameter, Size usual) const;
  [[nodiscard]] bool empty() const { return *this == Schedule(); }

  [[nodiscard]] Schedule with(Parameter parameter, std::optional<Amount> amount = Amount{}) const;

  /// What holds at a node with the schedule `inner` below one with `outer`.
  friend Schedule operator|(Schedule outer, const Schedule& inner);
  /// The settings that only one of the two has.
  friend Schedule operator^(Schedule a, const Schedule& b);
  friend bool operator==(const Schedule&, const Schedule&) = default;

 private:
  static constexpr std::size_t place_of(Parameter parameter) {
    return static_cast<std::size_t>(parameter);
  }

  std::array<std::optional<Amount>, all_parameters.size()> amounts_{};
};

/// The settings in a fixed order.
std::string to_string(const Schedule& schedule, std::string_view separator);

/// Reads `name`, `name=4096`, `name=50%` or `name=off`. Throws BadInput for anything else.
Schedule parse_setting(std::string_view text);

}  // namespace volute
