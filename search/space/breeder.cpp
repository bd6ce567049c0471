#include "search/space/breeder.hpp"

#include <algorithm>

#include "formula/text/print.hpp"
#include "search/space/schedules.hpp"

namespace volute {
namespace {

constexpr double rescheduling_chance = 0.6;
constexpr double exchange_chance = 0.15;

/// How often a regrown node keeps a subtree that the tree has already, and takes the best codelet.
constexpr double reuse_chance = 0.7;
constexpr double best_codelet_chance = 0.8;

/// A node of a tree. Subtrees at sites of one kind can take each other's place.
struct Site {
  Path path;
  Ruletree node;
  std::pair<std::string, bool> kind;

  [[nodiscard]] bool in_codelet() const { return kind.second; }
  /// How likely it is to be picked. Most nodes are small ones inside codelets, and decide little.
  [[nodiscard]] std::size_t weight() const {
    return std::min<Size>(node->formula.rows(), 64) * (in_codelet() ? 1 : 8);
  }
};

void collect(const Ruletree& node, Path& path, bool in_codelet, std::vector<Site>& sites) {
  sites.push_back({path, node, {key_of(node->formula), in_codelet}});
  for (std::size_t i = 0; i < node->children.size(); ++i) {
    path.push_back(i);
    collect(node->children[i], path, in_codelet || node->schedule.has(Parameter::Unroll), sites);
    path.pop_back();
  }
}

std::vector<Site> sites_of(const Ruletree& tree) {
  std::vector<Site> sites;
  Path path;
  collect(tree, path, false, sites);
  return sites;
}

std::size_t weight_of(const std::pair<Site, Site>& pair) { return pair.first.weight(); }

/// The pairs of sites, one of each list, that are of one kind and hold different subtrees.
std::vector<std::pair<Site, Site>> partners(const std::vector<Site>& firsts,
                                            const std::vector<Site>& seconds) {
  constexpr std::size_t enough = 1000;
  std::vector<std::pair<Site, Site>> pairs;
  for (const Site& first : firsts) {
    for (const Site& second : seconds) {
      if (first.kind == second.kind && to_string(first.node) != to_string(second.node))
        pairs.emplace_back(first, second);
      if (pairs.size() == enough) return pairs;
    }
  }
  return pairs;
}

}  // namespace

Ruletree Breeder::regrown(const Ruletree& tree) {
  const std::vector<Site> sites = sites_of(tree);
  const Site site = dice_.among(sites, std::mem_fn(&Site::weight));

  const auto best_codelet = [&](const Formula& formula, bool in_codelet) -> Ruletree {
    if (codelets_ == nullptr || !in_codelet || !dice_.chance(best_codelet_chance)) return nullptr;
    return codelets_->best(formula).tree;
  };
  const auto stock = [&](const Formula& formula, bool in_codelet) -> Ruletree {
    std::vector<Site> alike = sites;
    std::erase_if(alike, [kind = std::pair(key_of(formula), in_codelet)](const Site& each) {
      return each.kind != kind;
    });
    return !alike.empty() && dice_.chance(reuse_chance) ? dice_.among(alike).node
                                                        : best_codelet(formula, in_codelet);
  };
  return replaced(tree, site.path,
                  space_.forest().random_tree(site.node->formula, dice_, site.in_codelet(), stock));
}

SearchPoint Breeder::mutation(const SearchPoint& point) {
  const auto& [tree, schedule] = point;
  if (dice_.chance(rescheduling_chance)) {
    if (const std::vector<SearchPoint> points = neighbours(point, problem_); !points.empty())
      return dice_.among(points);
  }
  if (dice_.chance(exchange_chance)) {
    const std::vector<Site> sites = sites_of(tree);
    if (const auto pairs = partners(sites, sites); !pairs.empty()) {
      const auto [first, second] = dice_.among(pairs, weight_of);
      const Ruletree copied = replaced(tree, first.path, second.node);
      return {dice_.chance(0.5) ? copied : replaced(copied, second.path, first.node), schedule};
    }
  }
  return {regrown(tree), schedule};
}

SearchPoint Breeder::crossover(const SearchPoint& first, const SearchPoint& second) {
  auto pairs = partners(sites_of(first.structure), sites_of(second.structure));
  std::erase_if(pairs, [](const auto& pair) { return pair.first.path.empty(); });
  if (pairs.empty() || (first.schedule != second.schedule && dice_.chance(rescheduling_chance)))
    return {first.structure, second.schedule};
  const auto [taker, giver] = dice_.among(pairs, weight_of);
  return {replaced(first.structure, taker.path, giver.node), first.schedule};
}

}  // namespace volute
