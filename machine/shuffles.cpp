#include "machine/shuffles.hpp"

#include <algorithm>

namespace volute {
namespace {

constexpr int block_bits = 128;

std::vector<Shuffle> blends(Size block_lanes, int bits_per_block) {
  const auto lanes = static_cast<int>(block_lanes);
  std::vector<Shuffle> shuffles;
  for (int mask = 1; mask + 1 < 1 << lanes; ++mask) {
    Shuffle& blend = shuffles.emplace_back(Shuffle{ShuffleKind::Blend, mask, bits_per_block, {}});
    for (int lane = 0; lane < lanes; ++lane)
      blend.pattern.push_back(lane + (mask >> lane & 1) * lanes);
  }
  return shuffles;
}

/// The same shuffle on a block with more lanes, where each of its elements has several.
Shuffle on_lanes(Shuffle shuffle, Size block_lanes) {
  const auto each = static_cast<int>(block_lanes / count_of(shuffle.pattern));
  std::vector<int> pattern;
  for (const int element : shuffle.pattern) {
    for (int lane = 0; lane < each; ++lane) pattern.push_back(element * each + lane);
  }
  shuffle.pattern = std::move(pattern);
  return shuffle;
}

/// The source of element i of n, for the shuffles that exist for elements of any size.
int source_of(ShuffleKind kind, int i, int n) {
  switch (kind) {
    case ShuffleKind::InterleaveLow: return i / 2 + i % 2 * n;
    case ShuffleKind::InterleaveHigh: return i / 2 + i % 2 * n + n / 2;
    case ShuffleKind::InterleaveEven: return i / 2 * 2 + i % 2 * n;
    case ShuffleKind::InterleaveOdd: return i / 2 * 2 + i % 2 * n + 1;
    case ShuffleKind::EvenLanes: return 2 * i;
    case ShuffleKind::OddLanes: return 2 * i + 1;
    default: return i ^ 1;
  }
}

Shuffle of_elements(ShuffleKind kind, int elements, Size block_lanes) {
  Shuffle shuffle{kind, block_bits / elements, 0, {}};
  for (int i = 0; i < elements; ++i) shuffle.pattern.push_back(source_of(kind, i, elements));
  return on_lanes(shuffle, block_lanes);
}

std::vector<Shuffle> of_all_elements(std::initializer_list<ShuffleKind> kinds, Size block_lanes) {
  std::vector<Shuffle> shuffles;
  for (int elements = 2; elements <= block_lanes; elements *= 2) {
    for (const ShuffleKind kind : kinds)
      shuffles.push_back(of_elements(kind, elements, block_lanes));
  }
  return shuffles;
}

}  // namespace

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
  std::vector<Shuffle> shuffles = blends(block_lanes, static_cast<int>(block_lanes));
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

std::vector<Shuffle> helium_shuffles(Size block_lanes) {
  // Only one blend has an instruction.
  std::vector<Shuffle> shuffles = blends(block_lanes, 0);
  std::stable_partition(shuffles.begin(), shuffles.end(),
                        [](const Shuffle& each) { return each.immediate == 0xAA; });
  shuffles.push_back(
      of_elements(ShuffleKind::SwapNeighbours, static_cast<int>(block_lanes), block_lanes));
  return shuffles;
}

std::vector<Shuffle> avx_integer_shuffles(Size block_lanes) {
  std::vector<Shuffle> shuffles =
      of_all_elements({ShuffleKind::InterleaveLow, ShuffleKind::InterleaveHigh}, block_lanes);
  for (const Shuffle& blend : blends(block_lanes, 0)) shuffles.push_back(blend);
  for (const Shuffle& each : sse2_shuffles(4)) {
    if (each.kind == ShuffleKind::Select) shuffles.push_back(on_lanes(each, block_lanes));
  }
  return shuffles;
}

std::vector<Shuffle> neon_integer_shuffles(Size block_lanes) {
  using enum ShuffleKind;
  std::vector<Shuffle> shuffles = of_all_elements(
      {InterleaveLow, InterleaveHigh, InterleaveEven, InterleaveOdd, EvenLanes, OddLanes},
      block_lanes);
  shuffles.push_back(of_elements(SwapNeighbours, static_cast<int>(block_lanes), block_lanes));
  return shuffles;
}

}  // namespace volute
