// The decisions about an implementation that are not algebra. They annotate the nodes of a
// ruletree, survive its expansion as tags, and hold for everything below the node.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace volute {

enum class Choice {
  Unroll,      ///< The formula is one straight-line codelet.
  Pairs,       ///< A vector holds whole complex values, not real or imaginary parts alone.
  Narrow,      ///< Vectors are at most half as wide as the instruction set allows.
  Overlap,     ///< Vector tails step back and overlap, even where that costs a buffer.
  Blocked,     ///< Between stages, a vector of real parts alternates with one of imaginary parts.
  Planar,      ///< Between stages, all real parts come before all imaginary parts.
  Compact,     ///< Twiddles for pairs are stored once, and duplicated as they are loaded.
  DepthFirst,  ///< Consecutive stages finish one block of the data before they start the next.
  Registers,   ///< The loops are unrolled, and the data stays in registers between stages.
  Buffered,    ///< No stage overwrites its source; each writes to another buffer.
  LoadsFirst,  ///< A codelet loads all of its inputs before it computes.
  Tiled,       ///< Stages take a few rows and columns at a time through a buffer that stays in the
               ///< cache.
  Factored,    ///< A large table of twiddles is the product of two small ones.
  Prefetch,    ///< Loops ask ahead for data that is not in the cache.
  Ahead,   ///< Loops ask for the arrays of the next call, which are taken to follow those of this
           ///< one.
  Serial,  ///< At the root: one thread does everything, however many there are.
  // For a GPU.
  Busy,     ///< A thread takes twice as many values.
  Lean,     ///< A thread takes half as many values, where the codelets allow it.
  Crowded,  ///< A block takes twice as many transforms.
  Sparse,   ///< A block takes half as many transforms.
  Direct,   ///< Codelets reach into the caller's arrays themselves, even where that wastes sectors.
  Computed,   ///< Twiddles whose table would be large are computed where they are used.
  Tableless,  ///< All twiddles are.
};

class Schedule {
 public:
  constexpr Schedule() = default;
  constexpr Schedule(std::initializer_list<Choice> choices) {
    for (const Choice choice : choices) bits_ |= bit(choice);
  }

  [[nodiscard]] constexpr bool has(Choice choice) const { return (bits_ & bit(choice)) != 0; }
  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }

  friend constexpr Schedule operator|(Schedule a, Schedule b) {
    a.bits_ |= b.bits_;
    return a;
  }
  /// The choices that are in one of the two, and not in both.
  friend constexpr Schedule operator^(Schedule a, Schedule b) {
    a.bits_ ^= b.bits_;
    return a;
  }
  friend bool operator==(Schedule, Schedule) = default;

 private:
  static constexpr std::uint32_t bit(Choice choice) { return 1U << static_cast<unsigned>(choice); }

  std::uint32_t bits_ = 0;
};

/// The choices' words, in a fixed order.
std::string to_string(Schedule schedule, std::string_view separator);

/// Throws BadInput for an unknown word.
Choice parse_choice(std::string_view word);

}  // namespace volute
