// Merging runs of index maps into the programs next to them, as far as that is wanted.
#pragma once

#include <optional>
#include <span>

#include "rewrite/lower/merge.hpp"

namespace volute {

using IndexMaps = std::span<const Factor>;

/// Whether merging may cut a loop nest in two. Short loop nests fill their vectors badly.
enum class Cuts { Allowed, Avoided };

Size count_nests(const Program& program);

class Absorber {
 public:
  Absorber() = default;
  /// One that lets no loop nest scatter more reals than this through a table.
  explicit Absorber(Size most_scattered) : most_scattered_(most_scattered) {}

  /// Merges up to `most` of the index maps that follow a program, and gives the rest.
  IndexMaps following(Program& program, IndexMaps maps, std::size_t most,
                      Cuts cuts = Cuts::Allowed) const;

  /// Merges the index maps that precede a program, as far back as it can, and gives the rest.
  IndexMaps preceding(Program& program, IndexMaps maps, Cuts cuts = Cuts::Allowed) const;

 private:
  bool absorb(Program& program, Side side, const Factor& map, Cuts cuts) const;

  std::optional<Size> most_scattered_;
};

}  // namespace volute
