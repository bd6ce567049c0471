#include "codegen/simd/memory.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace volute {
namespace {

/// Consecutive addresses that one instruction moves.
struct Chunk {
  Address first;
  Size length;
};

Address advanced(Address address, Size distance) {
  return {address.pointer, address.offset + distance};
}

/// Cuts sorted addresses into the longest chunks whose lengths are powers of two, up to `longest`.
std::vector<Chunk> cut_into_chunks(const Places& sorted, Size longest) {
  std::vector<Chunk> chunks;
  for (Size i = 0; i < count_of(sorted); i += chunks.back().length) {
    Size length = longest;
    while (i + length > count_of(sorted) ||
           sorted[i + length - 1] != advanced(sorted[i], length - 1))
      length /= 2;
    chunks.push_back({sorted[i], length});
  }
  return chunks;
}

/// Replaces the chunks that lie in one aligned block by that block.
std::vector<Chunk> with_gaps_closed(const std::vector<Chunk>& chunks, Size block,
                                    const Readable& readable) {
  std::vector<Chunk> closed;
  for (const Chunk& chunk : chunks) {
    const Address start = advanced(chunk.first, -modulo(chunk.first.offset, block));
    const bool joins = !closed.empty() && closed.back().first >= start &&
                       advanced(chunk.first, chunk.length) <= advanced(start, block);
    if (joins && readable(start, block) &&
        (closed.size() == 1 ||
         advanced(closed.end()[-2].first, closed.end()[-2].length) <= start)) {
      closed.back() = {start, block};
    } else {
      closed.push_back(chunk);
    }
  }
  return closed;
}

bool has_stride(const Places& places, Size stride) {
  for (Size lane = 0; lane < count_of(places); ++lane) {
    if (places[lane] != advanced(places[0], lane * stride)) return false;
  }
  return true;
}

/// Whether the lanes have the reals at 0, 0, 2, 2, …
bool is_duplicated(const Places& places) {
  for (Size lane = 0; lane < count_of(places); ++lane) {
    if (places[lane] != advanced(places[0], lane / 2 * 2)) return false;
  }
  return true;
}

/// Moves consecutive reals. Elements that are wider than a real may take two accesses.
struct Mover {
  ScalarType stored;
  BlockBuilder& builder;
  Shuffler& shuffler;

  [[nodiscard]] Node load(Size lanes, Address first) const {
    if (fits(lanes)) return builder.access(Op::Load, lanes, first, no_node, stored);
    std::vector<Element> elements = lanes_of(load(lanes / 2, first), 0, lanes / 2);
    std::ranges::copy(lanes_of(load(lanes / 2, advanced(first, lanes / 2)), 0, lanes / 2),
                      std::back_inserter(elements));
    return shuffler.assemble(elements);
  }

  [[nodiscard]] Node broadcast(Size lanes, Address address) const {
    if (stored == ScalarType::Void) return builder.access(Op::Broadcast, lanes, address);
    return shuffler.assemble(std::vector<Element>(lanes, {load(1, address), 0}));
  }

  void store(Size lanes, Address first, Node node) const {
    if (fits(lanes)) return void(builder.access(Op::Store, lanes, first, node, stored));
    for (const Size start : {Size{0}, lanes / 2})
      store(lanes / 2, advanced(first, start), shuffler.assemble(lanes_of(node, start, lanes / 2)));
  }

  /// Whether one instruction reaches these places through a list of offsets, which has 16 bits.
  [[nodiscard]] bool gathers(const Places& places) const {
    if (!builder.target().isa->gathers || stored != ScalarType::Void || places.empty())
      return false;
    const auto [first, last] = std::ranges::minmax(places);
    return first.pointer == last.pointer && last.offset - first.offset < Size{1} << 16;
  }

  [[nodiscard]] Node scattered(Op op, const Places& places, Node value = no_node) const {
    const Address first = std::ranges::min(places);
    std::vector<int> offsets;
    for (const Address& each : places)
      offsets.push_back(static_cast<int>(each.offset - first.offset));
    return builder.scattered_access(op, first, offsets, value);
  }

 private:
  [[nodiscard]] bool fits(Size lanes) const {
    return lanes == 1 || lanes * bytes_of(stored) <= builder.target().isa->vector_bytes;
  }

  static std::vector<Element> lanes_of(Node node, Size first, Size count) {
    std::vector<Element> elements;
    for (Size lane = first; lane < first + count; ++lane)
      elements.push_back({node, static_cast<int>(lane)});
    return elements;
  }
};

class Loader {
 public:
  Loader(const std::vector<Places>& vectors, const Readable& readable, ScalarType stored,
         BlockBuilder& builder, Shuffler& shuffler)
      : mover_{stored, builder, shuffler},
        builder_(builder),
        shuffler_(shuffler),
        block_(builder.target().block_lanes()) {
    Places all;
    Size width = 0;
    for (const Places& places : vectors) {
      width = std::max(width, count_of(places));
      if (!has_stride(places, 1) && !has_stride(places, 0))
        all.insert(all.end(), places.begin(), places.end());
    }
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    // Vectors of more than two blocks are permuted whole, so they are loaded whole.
    chunks_ = with_gaps_closed(cut_into_chunks(all, width > 2 * block_ ? width : block_), block_,
                               readable);
    if (width > 2 * block_) chunks_ = with_gaps_closed(chunks_, width, readable);
  }

  Node load(const Places& places) {
    const Size lanes = count_of(places);
    if (lanes == 0) return no_node;
    if (has_stride(places, 1)) return mover_.load(lanes, places[0]);
    if (has_stride(places, 0)) return mover_.broadcast(lanes, places[0]);
    if (mover_.gathers(places)) return mover_.scattered(Op::Load, places);
    // A table has a real to spare at its end.
    if (builder_.target().isa->duplicating_loads && places[0].is_in_table() && lanes >= block_ &&
        is_duplicated(places))
      return builder_.access(Op::LoadDuplicated, lanes, places[0]);

    // If the parts of a vector are made alike, their chunks are joined first, which a load does for
    // less than a shuffle across blocks, and are then shuffled together.
    const Size part = alike_part(places);
    std::vector<Element> elements;
    for (Size lane = 0; lane < lanes; ++lane) {
      std::vector<Chunk> chunks;
      for (Size like = lane % part; like < lanes; like += part)
        chunks.push_back(chunk_of(places[like]));
      elements.push_back({load_joined(chunks, part),
                          static_cast<int>(lane_of(places[lane]) + lane - lane % part)});
    }
    return shuffler_.assemble(elements);
  }

 private:
  [[nodiscard]] const Chunk& chunk_of(Address address) const {
    return *(std::ranges::upper_bound(chunks_, address, {}, &Chunk::first) - 1);
  }

  [[nodiscard]] Size lane_of(Address address) const {
    return address.offset - chunk_of(address).first.offset;
  }

  /// The lanes of the parts that take the same places of chunks that fill a register of their size;
  /// all lanes if there are no such parts.
  [[nodiscard]] Size alike_part(const Places& places) const {
    const auto register_for = [&](Size lane) {
      return std::max(chunk_of(places[lane]).length, block_);
    };
    const Size lanes = count_of(places), part = register_for(0);
    for (Size lane = 0; lane < lanes; ++lane) {
      if (register_for(lane) != part || lane_of(places[lane]) != lane_of(places[lane % part]))
        return lanes;
    }
    return std::min(part, lanes);
  }

  /// A vector with one chunk in every `part` lanes.
  Node load_joined(std::span<const Chunk> chunks, Size part) {
    const Size count = count_of(chunks);
    bool contiguous = true;
    for (Size i = 0; i < count; ++i)
      contiguous = contiguous && chunks[i].length == part &&
                   chunks[i].first == advanced(chunks[0].first, i * part);
    if (count == 1 || contiguous) return mover_.load(count * chunks[0].length, chunks[0].first);
    const Node low = load_joined(chunks.first(count / 2), part);
    return builder_.emit(Op::JoinHalves, count * part, low,
                         load_joined(chunks.subspan(count / 2), part));
  }

  Mover mover_;
  BlockBuilder& builder_;
  Shuffler& shuffler_;
  Size block_;
  std::vector<Chunk> chunks_;
};

}  // namespace

std::vector<Node> load_vectors(const std::vector<Places>& vectors, const Readable& readable,
                               ScalarType stored, BlockBuilder& builder, Shuffler& shuffler) {
  Loader loader(vectors, readable, stored, builder, shuffler);
  std::vector<Node> nodes(vectors.size());
  std::ranges::transform(vectors, nodes.begin(),
                         [&](const Places& places) { return loader.load(places); });
  return nodes;
}

void store_vectors(const std::vector<Places>& vectors, const std::vector<Node>& nodes,
                   ScalarType stored, BlockBuilder& builder, Shuffler& shuffler) {
  const Mover mover{stored, builder, shuffler};
  std::map<Address, Element> contents;
  Size width = 1;
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    const Places& places = vectors[i];
    width = std::max(width, count_of(places));
    if (!places.empty() && has_stride(places, 1)) {
      mover.store(count_of(places), places[0], nodes[i]);
      continue;
    }
    if (mover.gathers(places)) {
      (void)mover.scattered(Op::Store, places, nodes[i]);
      continue;
    }
    for (int lane = 0; lane < count_of(places); ++lane)
      contents.emplace(places[lane], Element{nodes[i], lane});
  }
  Places sorted;
  std::vector<Element> elements;
  for (const auto& [address, element] : contents) {
    sorted.push_back(address);
    elements.push_back(element);
  }
  std::span<const Element> rest = elements;
  for (const Chunk& chunk : cut_into_chunks(sorted, width)) {
    mover.store(chunk.length, chunk.first, shuffler.assemble(rest.first(chunk.length)));
    rest = rest.subspan(chunk.length);
  }
}

std::vector<Node> RegisterFile::load(const std::vector<Places>& vectors, Shuffler& shuffler) const {
  std::vector<Node> nodes;
  for (const Places& places : vectors) {
    // Of several copies, take the one whose vector holds the most of what is wanted.
    std::map<Node, int> votes;
    for (const Address& address : places) {
      for (const Element& copy : visible_.at(address.offset)) ++votes[copy.node];
    }
    std::vector<Element> elements;
    for (const Address& address : places) {
      const std::vector<Element>& copies = visible_.at(address.offset);
      elements.push_back(*std::ranges::max_element(copies, [&](const Element& a, const Element& b) {
        return votes[a.node] < votes[b.node];
      }));
    }
    nodes.push_back(places.empty() ? no_node : shuffler.assemble(elements));
  }
  return nodes;
}

void RegisterFile::store(const std::vector<Places>& vectors, const std::vector<Node>& nodes) {
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    for (int lane = 0; lane < count_of(vectors[i]); ++lane) {
      pending_[vectors[i][lane].offset].push_back({nodes[i], lane});
    }
  }
}

void RegisterFile::commit() {
  for (auto& [offset, copies] : pending_) visible_[offset] = std::move(copies);
  pending_.clear();
}

}  // namespace volute
