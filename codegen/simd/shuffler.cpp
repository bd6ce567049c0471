#include "codegen/simd/shuffler.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "formula/error.hpp"

namespace volute {

namespace {

/// In the order in which they first appear.
std::vector<Node> sources_of(const std::vector<Element>& elements) {
  std::vector<Node> sources;
  for (const auto& [node, lane] : elements) {
    if (node != no_node && std::ranges::find(sources, node) == sources.end())
      sources.push_back(node);
  }
  return sources;
}

/// The half of a vector's lanes that agree with the wanted ones in the highest bit below `span` in
/// which those agree. The other rows of a transposition want the rest of that half. None if there
/// is no such bit.
std::vector<int> half_around(const std::set<int>& wanted, int lanes, int span) {
  for (int bit = span / 2; bit > 0; bit /= 2) {
    const auto agrees = [&](int lane) { return (lane & bit) == (*wanted.begin() & bit); };
    if (!std::ranges::all_of(wanted, agrees)) continue;
    std::vector<int> half;
    for (int lane = 0; lane < lanes; ++lane) {
      if (agrees(lane)) half.push_back(lane);
    }
    return half;
  }
  return {};
}

/// What one vector, of `lanes`, takes of two sources so that it has all that is wanted of them.
/// Each span takes a half from both, with the first of the spans that allows it.
std::vector<Element> taken_from(const std::array<Node, 2>& sources,
                                const std::vector<Element>& elements, int lanes,
                                std::initializer_list<int> spans) {
  std::array<std::set<int>, 2> wanted;
  std::vector<Element> taken;
  taken.reserve(lanes);
  for (std::size_t i = 0; i < 2; ++i) {
    for (const auto& [node, lane] : elements) {
      if (node == sources.at(i)) wanted.at(i).insert(lane);
    }
    for (const int lane : wanted.at(i)) taken.push_back({sources.at(i), lane});
  }
  for (const int span : spans) {
    const std::array halves{half_around(wanted[0], lanes, span),
                            half_around(wanted[1], lanes, span)};
    if (halves[0].empty() || halves[1].empty()) continue;
    taken.clear();
    for (int place = 0; place < lanes; ++place) {
      const int source = place % span / (span / 2);
      taken.push_back(
          {sources.at(source), halves.at(source)[place / span * (span / 2) + place % (span / 2)]});
    }
    break;
  }
  return taken;
}

/// The same for an interleaving of two blocks, if what is wanted is one of its elements from each.
std::optional<std::vector<Element>> interleaving_of(const std::array<Node, 2>& sources,
                                                    const std::vector<Element>& elements,
                                                    int lanes) {
  std::array<std::set<int>, 2> wanted;
  for (const auto& [node, lane] : elements) {
    if (node == sources[0] || node == sources[1])
      wanted.at(node == sources[0] ? 0 : 1).insert(lane);
  }
  const int size = static_cast<int>(wanted[0].size()), first = *wanted[0].begin();
  if (wanted[0] != wanted[1] || !is_power_of_two(size) || first % size != 0 ||
      *wanted[0].rbegin() != first + size - 1)
    return std::nullopt;
  std::vector<Element> taken;
  taken.reserve(lanes);
  for (int place = 0; place < lanes; ++place) {
    taken.push_back({sources.at(place / size % 2),
                     first - first % (lanes / 2) + place / (2 * size) * size + place % size});
  }
  return taken;
}

/// Lets the elements come from a vector that holds these others.
void redirect(std::vector<Element>& elements, const std::vector<Element>& held, Node vector) {
  for (Element& element : elements) {
    const auto place = std::ranges::find(held, element);
    if (place != held.end() && element.node != no_node)
      element = {vector, static_cast<int>(place - held.begin())};
  }
}

/// Takes the sources two at a time, until there are no more than two. `join` gives a vector for a
/// pair of them, and what that holds.
template <class Join>
void bring_together(std::vector<Element>& elements, Join join) {
  for (std::vector<Node> sources; (sources = sources_of(elements)).size() > 2;) {
    for (std::size_t i = 0; i + 1 < sources.size(); i += 2) {
      const auto [both, held] = join({sources[i], sources[i + 1]});
      redirect(elements, held, both);
    }
  }
}

}  // namespace

Shuffler::Shuffler(BlockBuilder& builder)
    : builder_(builder),
      block_lanes_(static_cast<int>(builder.target().block_lanes())),
      whole_lanes_(static_cast<int>(builder.target().lanes())) {}

Node Shuffler::assemble(std::span<const Element> elements) {
  const auto lanes = static_cast<int>(elements.size());
  const auto is_beyond_two_blocks = [&](const Element& element) {
    return builder_[element.node].lanes > 2 * block_lanes_;
  };
  if (std::ranges::any_of(elements, is_beyond_two_blocks)) {
    Node node = across_blocks({elements.begin(), elements.end()});
    while (builder_[node].lanes > std::max(lanes, block_lanes_))
      node = builder_.emit(Op::LowHalf, builder_[node].lanes / 2, node);
    return node;
  }
  if (lanes <= block_lanes_) return narrow(assemble_block(elements));
  const std::span<const Element> low = elements.first(lanes / 2),
                                 high = elements.subspan(lanes / 2);
  if (lanes > 2 * block_lanes_) {
    const Node first = assemble(low);
    return builder_.emit(Op::JoinHalves, lanes, first, assemble(high));
  }
  const BlockOf first = assemble_block(low);
  return join(first, assemble_block(high));
}

Shuffler::BlockOf Shuffler::assemble_block(std::span<const Element> elements) {
  // Shuffling whole vectors costs no more than shuffling one block, and often serves the other too.
  const int block = elements.front().lane / block_lanes_;
  const bool whole = std::ranges::all_of(elements, [&](const Element& element) {
    return is_wide(element.node) && element.lane / block_lanes_ == block;
  });
  std::vector<Element> local(block_lanes_, {no_node, 0});
  std::ranges::transform(elements, local.begin(), [&](const Element& element) {
    return Element{whole ? element.node : narrow({element.node, element.lane / block_lanes_}),
                   element.lane % block_lanes_};
  });
  return {within_blocks(local, whole ? 2 * block_lanes_ : block_lanes_), whole ? block : 0};
}

Node Shuffler::within_blocks(const std::vector<Element>& elements, int lanes) {
  if (const std::optional<Node> node = in_one_step(elements, lanes)) return *node;
  if (builder_.target().isa->permutes && lanes == whole_lanes_ && sources_of(elements).size() <= 2)
    return permuted(elements);
  if (block_lanes_ == 8) return within_long_blocks(elements, lanes);

  // Bring each two neighbours into one vector first. It takes along the other lane of each one's
  // aligned pair, which is what the next row of a transposition wants.
  ensure(block_lanes_ == 4, "two lanes can always be selected in one step");
  std::vector<Element> gathered = elements;
  for (std::size_t i = 0; i < 4; i += 2) {
    const Element a = elements[i], b = elements[i + 1];
    if (a.node == b.node || b.node == no_node) continue;
    const Node both = within_blocks(
        {{a.node, a.lane & 2}, {a.node, a.lane | 1}, {b.node, b.lane & 2}, {b.node, b.lane | 1}},
        lanes);
    gathered[i] = {both, a.lane % 2};
    gathered[i + 1] = {both, 2 + b.lane % 2};
  }
  return within_blocks(gathered, lanes);
}

Node Shuffler::within_long_blocks(std::vector<Element> elements, int lanes) {
  const std::vector<Node> sources = sources_of(elements);
  if (sources.size() > 2) {
    bring_together(elements, [&](const std::array<Node, 2>& two) {
      std::vector<Element> taken =
          interleaving_of(two, elements, block_lanes_)
              .value_or(taken_from(two, elements, block_lanes_, {block_lanes_}));
      taken.resize(block_lanes_, {no_node, 0});
      return std::pair(within_blocks(taken, lanes), taken);
    });
    return within_blocks(elements, lanes);
  }
  if (sources.size() == 1) {
    std::vector<int> pattern(lanes);
    for (int i = 0; i < lanes; ++i)
      pattern[i] = i - i % block_lanes_ + elements[i % block_lanes_].lane;
    return builder_.permutation(sources[0], sources[0], pattern);
  }

  // Each source puts what is wanted of it in order. If that is within a half of each, the other
  // half goes along, for the next row of a transposition. Otherwise the two are blended.
  std::vector<Element> taken =
      taken_from({sources[0], sources[1]}, elements, block_lanes_, {block_lanes_});
  const int half = block_lanes_ / 2;
  const bool halves = count_of(taken) == block_lanes_ && taken[half - 1].node != taken[half].node;
  std::optional<Node> both = halves ? in_one_step(taken, lanes) : std::nullopt;
  std::vector<Element> sorted = halves ? taken : elements;
  for (auto source = sources.begin(); !both && source != sources.end(); ++source) {
    std::vector<Element> own;
    for (int lane = 0; lane < block_lanes_; ++lane) {
      const bool is_placed = !halves && elements[lane].node == *source;
      own.push_back({*source, is_placed ? elements[lane].lane : lane});
    }
    const auto is_taken = [&](const Element& each) {
      return std::ranges::find(taken, each) != taken.end();
    };
    if (halves)
      std::stable_partition(own.begin(), own.end(), [&](const Element& each) {
        return is_taken(each) == is_taken({*source, 0});
      });
    const Node ordered = within_blocks(own, lanes);
    for (int lane = 0; lane < block_lanes_; ++lane) {
      if (sorted[lane].node != *source) continue;
      const auto place = std::ranges::find(own, sorted[lane]) - own.begin();
      sorted[lane] = {ordered, halves ? static_cast<int>(place) : lane};
    }
  }
  if (!both) both = in_one_step(sorted, lanes);
  ensure(both.has_value(), "any two halves can be joined, and any lanes blended");
  if (!halves) return both.value_or(no_node);
  redirect(elements, taken, both.value_or(no_node));
  return within_blocks(elements, lanes);
}

std::optional<Node> Shuffler::in_one_step(const std::vector<Element>& elements, int lanes) {
  const Node first = elements.front().node;
  Node second = first;
  bool in_place = true;
  std::vector<int> pattern;
  for (const auto& [node, lane] : elements) {
    if (node != no_node && node != first) {
      if (second != first && second != node) return std::nullopt;
      second = node;
    }
    pattern.push_back(node == no_node ? -1 : lane + (node == first ? 0 : block_lanes_));
    in_place = in_place && (node == no_node || pattern.back() == count_of(pattern) - 1);
  }
  if (in_place) return first;

  // With one source, either operand of a shuffle will do.
  const int period = first == second ? block_lanes_ : 2 * block_lanes_;
  if (shuffles_.empty()) shuffles_ = builder_.target().isa->shuffles(block_lanes_);
  const auto [known, is_new] = found_.try_emplace(pattern, nullptr);
  for (auto shuffle = shuffles_.begin();
       is_new && shuffle != shuffles_.end() && known->second == nullptr; ++shuffle) {
    if (std::equal(pattern.begin(), pattern.end(), shuffle->pattern.begin(),
                   [&](int wanted, int given) { return wanted < 0 || wanted == given % period; })) {
      known->second = &*shuffle;
    }
  }
  if (known->second == nullptr) return std::nullopt;

  const Shuffle& shuffle = *known->second;
  int immediate = shuffle.immediate;
  for (int block = 1; block < lanes / block_lanes_; ++block)
    immediate |= shuffle.immediate << block * shuffle.bits_per_block;
  return builder_.emit({Op::Shuffle, lanes, {first, second, no_node}, {}, immediate, shuffle.kind});
}

Node Shuffler::narrow(BlockOf part) {
  if (!is_wide(part.node)) return part.node;
  const Instruction whole = builder_[part.node];
  if (whole.op == Op::JoinHalves) return whole.operands[part.block];
  return builder_.emit(part.block == 0 ? Op::LowHalf : Op::HighHalf, block_lanes_, part.node);
}

Node Shuffler::join(BlockOf low, BlockOf high) {
  const int lanes = 2 * block_lanes_;
  if (!is_wide(low.node) || !is_wide(high.node)) {
    const Node first = narrow(low);
    return builder_.emit(Op::JoinHalves, lanes, first, narrow(high));
  }
  if (low.node == high.node && low.block == 0 && high.block == 1) return low.node;
  return builder_.emit({Op::SelectBlocks,
                        lanes,
                        {low.node, high.node, no_node},
                        {},
                        low.block | (2 + high.block) << 4});
}

Node Shuffler::across_blocks(std::vector<Element> elements) {
  for (Element& element : elements) element.node = widened(element.node);
  // More ports can shuffle within blocks, so that is tried first.
  bring_together(elements, [&](const std::array<Node, 2>& two) {
    const std::vector<Element> taken =
        taken_from(two, elements, whole_lanes_, {block_lanes_, whole_lanes_});
    return std::pair(permuted(taken), taken);
  });
  return permuted(std::move(elements));
}

Node Shuffler::permuted(std::vector<Element> elements) {
  const std::vector<Node> sources = sources_of(elements);
  elements.resize(whole_lanes_, {no_node, 0});
  std::vector<int> pattern(whole_lanes_);
  bool blocks_alike = true;
  for (int i = 0; i < whole_lanes_; ++i) {
    const auto [node, lane] = elements[i];
    if (node == no_node) continue;
    pattern[i] = lane + (node == sources.front() ? 0 : whole_lanes_);
    const int block_start = i - i % block_lanes_;
    blocks_alike = blocks_alike && lane - lane % block_lanes_ == block_start &&
                   pattern[i] == pattern[i % block_lanes_] + block_start;
  }
  if (const std::optional<Node> node =
          blocks_alike
              ? in_one_step({elements.begin(), elements.begin() + block_lanes_}, whole_lanes_)
              : whole_blocks(elements))
    return *node;
  return builder_.permutation(sources.front(), sources.back(), pattern);
}

std::optional<Node> Shuffler::whole_blocks(const std::vector<Element>& elements) {
  if (whole_lanes_ != 4 * block_lanes_) return std::nullopt;
  std::array<Node, 2> halves{elements.front().node, elements[whole_lanes_ / 2].node};
  if (halves[1] == no_node) halves[1] = halves[0];
  int immediate = 0;
  for (int i = 0; i < whole_lanes_; ++i) {
    const auto [node, lane] = elements[i];
    const int block = elements[i - i % block_lanes_].lane / block_lanes_;
    if (node != no_node && (node != halves.at(2 * i / whole_lanes_) ||
                            lane != block * block_lanes_ + i % block_lanes_))
      return std::nullopt;
    immediate |= block << 2 * (i / block_lanes_);
  }
  return builder_.emit(
      {Op::SelectBlocks, whole_lanes_, {halves[0], halves[1], no_node}, {}, immediate});
}

Node Shuffler::widened(Node node) {
  for (int lanes = std::max(builder_[node].lanes, block_lanes_); lanes < whole_lanes_; lanes *= 2)
    node = builder_.emit(Op::JoinHalves, 2 * lanes, node, node);
  return node;
}

}  // namespace volute
