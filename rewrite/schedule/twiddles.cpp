// With a = a' + a" and b = b' + b", where only a' and b' depend on the slow variables,
//
//     ω^(ab) = ω^(a'b + a"b') · ω^(a"b").
//
// The first factor is the same all along a fast loop, and the second the same in every trip of a
// slow one.
#include <algorithm>

#include "rewrite/passes.hpp"
#include "rewrite/schedule/gpu/progressions.hpp"

namespace volute {
namespace {

constexpr Size least_shrinkage = 4;
/// A fast loop fills the widest vector.
constexpr Size shortest_fast_loop = 16;

constexpr int fast_table = 0;
constexpr int slow_table = 1;
constexpr int whole_table = 2;
static_assert(whole_table < Scaling::most_tables);

using Variables = std::vector<Variable>;

template <class Dependent>
bool depends_on_any(const Dependent& dependent, const Variables& variables) {
  return std::ranges::any_of(variables, [&](Variable v) { return dependent.depends_on(v); });
}

Index slow_part(const Index& index, const Variables& slow) {
  Index part;
  for (const Term& term : index.terms()) {
    if (depends_on_any(Index(term), slow)) part += Index(term);
  }
  return part;
}

/// Moves what depends on the slow variables out of a scale factor.
Scale take_slow_factor(Scale& scale, const Variables& slow) {
  // The constant and the entries stay together, because only their product is known to be safe.
  Scale fast{scale.constant, {}, scale.entries}, taken;
  if (depends_on_any(fast, slow)) std::swap(fast, taken);
  for (const auto& [order, a, b] : scale.roots) {
    const Index slow_a = slow_part(a, slow), slow_b = slow_part(b, slow);
    taken *= Scale::Root{order, slow_a, b};
    taken *= Scale::Root{order, a - slow_a, slow_b};
    fast *= Scale::Root{order, a - slow_a, b - slow_b};
  }
  scale = fast;
  return taken;
}

/// Whether it is a list or a chirp, as in a convolution. Neither is a product of two shorter ones.
bool has_no_factors(const Scaling& scaling, const LoopNest& nest) {
  const auto is_square = [&](const Scale::Root& root) {
    return std::ranges::any_of(nest.loops, [&](const Loop& loop) {
      return root.a.depends_on(loop.variable) && root.b.depends_on(loop.variable);
    });
  };
  return std::ranges::any_of(scaling.factors, [&](const Scale& factor) {
    return !factor.entries.empty() || std::ranges::any_of(factor.roots, is_square);
  });
}

/// Gives such scalings a table of their own, so that the other two stay short.
LoopNest with_whole_table(LoopNest nest) {
  for (Operation& operation : nest.body) {
    auto* scaling = std::get_if<Scaling>(&operation);
    if (scaling != nullptr && has_no_factors(*scaling, nest)) scaling->table = whole_table;
  }
  return nest;
}

LoopNest factored(LoopNest nest, const Variables& slow) {
  std::vector<Operation> body;
  for (Operation& operation : nest.body) {
    if (auto* scaling = std::get_if<Scaling>(&operation);
        scaling != nullptr && scaling->domain == Domain::Complex && scaling->table != whole_table) {
      Scaling taken{{}, Domain::Complex, slow_table};
      for (Scale& factor : scaling->factors)
        taken.factors.push_back(take_slow_factor(factor, slow));
      body.emplace_back(std::move(taken));
    }
    body.push_back(std::move(operation));
  }
  nest.body = std::move(body);
  return nest;
}

/// The factors in the tables of a loop nest.
Size entries_of(const LoopNest& nest) {
  std::vector<Loop> loops = nest.loops;
  loops.insert(loops.end(), nest.outer.begin(), nest.outer.end());
  Size entries = 0;
  for (const int table : {fast_table, slow_table, whole_table}) {
    std::vector<const Scale*> row;
    for (const Operation& operation : nest.body) {
      const auto* scaling = std::get_if<Scaling>(&operation);
      if (scaling == nullptr || scaling->table != table) continue;
      for (const Scale& factor : scaling->factors) {
        if (!factor.is_constant()) row.push_back(&factor);
      }
    }
    Size size = count_of(row);
    for (const Loop& loop : loops) {
      if (std::ranges::any_of(row,
                              [&](const Scale* scale) { return scale->depends_on(loop.variable); }))
        size *= loop.extent;
    }
    entries += size;
  }
  return entries;
}

/// The slow variables are the number of the tile, the upper digit of a loop, or both. What the
/// lower digit does not divide is a loop nest of its own. The loops of a GPU stay whole, because
/// its tiles were chosen for them. Gives nothing unless the tables get fewer entries than `fewest`.
std::vector<LoopNest> with_smallest_tables(const LoopNest& nest, Size fewest, bool may_split) {
  std::vector<LoopNest> best;
  const auto consider = [&](std::vector<LoopNest> nests, const Variables& slow) {
    nests.front() = factored(nests.front(), slow);
    Size entries = 0;
    for (const LoopNest& each : nests) entries += entries_of(each);
    if (entries >= fewest) return;
    fewest = entries;
    best = std::move(nests);
  };
  Variables tile;
  for (const Loop& digit : nest.outer) tile.push_back(digit.variable);
  if (!tile.empty()) consider({nest}, tile);
  for (const Loop& loop : nest.loops) {
    if (!may_split || !body_depends_on(nest, loop.variable)) continue;
    for (Size fast = shortest_fast_loop; 2 * fast <= loop.extent; fast *= 2) {
      std::vector<LoopNest> nests{nest};
      if (loop.extent % fast != 0)
        nests = refine(nest, {Refinement::Kind::Cut, loop.variable, loop.extent / fast * fast});
      const Variable upper = nests.front().free_variable();
      nests.front() = refine(nests.front(), {Refinement::Kind::Split, loop.variable, fast}).front();
      consider(nests, {upper});
      Variables both = tile;
      both.push_back(upper);
      if (!tile.empty()) consider(nests, both);
    }
  }
  return best;
}

/// For w = exp(2πi/n), the table of w^k starts that of a size n/k, which a library is likely to
/// have for any k up to this. Higher powers are the product of two.
constexpr Size highest_shared_power = 4;

/// The constant side of a factor's only root.
Index* power_in(Scale& factor) {
  if (factor.roots.size() != 1) return nullptr;
  auto& [order, a, b] = factor.roots.front();
  return a.is_constant() ? &a : b.is_constant() ? &b : nullptr;
}

/// Takes that power out of the higher ones of a scaling that has it, and gives what it took.
std::optional<Scaling> take_shared_power(Scaling& scaling) {
  Scaling taken{std::vector<Scale>(scaling.factors.size()), scaling.domain};
  bool any = false;
  for (std::size_t i = 0; i < scaling.factors.size(); ++i) {
    Index* const power = power_in(scaling.factors[i]);
    if (power == nullptr || std::abs(power->constant()) <= highest_shared_power) continue;
    const Size lower = power->constant() < 0 ? -highest_shared_power : highest_shared_power;
    Scale part{.roots = scaling.factors[i].roots};
    *power_in(part) = lower;
    if (std::ranges::find(scaling.factors, part) == scaling.factors.end()) continue;
    *power += -lower;
    taken.factors[i] = part;
    any = true;
  }
  return any ? std::optional(taken) : std::nullopt;
}

void keep_to_shared_powers(LoopNest& nest) {
  for (Operation& operation : std::exchange(nest.body, {})) {
    auto* const scaling = std::get_if<Scaling>(&operation);
    if (const auto taken = scaling != nullptr ? take_shared_power(*scaling) : std::nullopt)
      nest.body.emplace_back(*taken);
    nest.body.push_back(std::move(operation));
  }
}

}  // namespace

void factor_twiddles(Program& program, const Target& target) {
  for (Stage* stage : stages_of(program.steps)) {
    if (stage->schedule.has(Parameter::Shared) && !target.is_gpu())
      std::ranges::for_each(stage->nests, keep_to_shared_powers);
    if (!stage->schedule.has(Parameter::Factored)) continue;
    // A small table stays in the cache, where a second multiplication would cost more than it
    // saves.
    const Size kept =
        stage->schedule.amount(Parameter::Factored, target.machine->caches.second_level_bytes / 8);
    std::vector<LoopNest> nests;
    for (const LoopNest& nest : stage->nests) {
      const Size entries = entries_of(nest), entry_bytes = 2 * bytes_of(target.precision);
      std::vector<LoopNest> smaller;
      if (entries * entry_bytes > kept)
        smaller = with_smallest_tables(nest, entries / least_shrinkage, !target.is_gpu());
      // Beside a table that stays whole they shrink less, which pays if it saves a cacheful.
      const Size cacheful = std::max(kept, target.machine->caches.last_level_bytes) / entry_bytes;
      if (smaller.empty() && entries > cacheful && !target.is_gpu())
        smaller = with_smallest_tables(with_whole_table(nest), entries - cacheful, true);
      if (smaller.empty()) nests.push_back(nest);
      std::ranges::move(smaller, std::back_inserter(nests));
    }
    stage->nests = std::move(nests);
  }
  if (target.is_gpu()) factor_progressions(program, target);
}

}  // namespace volute
