// Dynamic programming on measured costs.
//
// A codelet that is timed alone misleads, so a subproblem is measured where it stands: its
// candidates take turns inside one of the best whole transforms. Subproblems are solved from the
// leaves up, each once for its context, and its best few trees are then tried wherever it recurs.
// The model picks the candidates that are worth timing.

#include <algorithm>
#include <tuple>

#include "formula/text/print.hpp"
#include "search/space/schedules.hpp"
#include "search/strategies/completions.hpp"
#include "search/strategies/strategies.hpp"

namespace volute {
namespace {

/// Each round looks this much further down the model's lists, and tries so many whole transforms.
constexpr Size breadth_step = 60;
constexpr std::size_t whole_candidates = 48;
constexpr int rounds = 8;
/// How many of the best families have the subproblems of their best member solved in a round.
constexpr std::size_t beam = 4;
/// How many trees are tried for a subproblem, and how many of them are kept.
constexpr std::size_t tried_for_subproblem = 32;
constexpr std::size_t tried_codelets = 8;
constexpr std::size_t kept_for_subproblem = 3;

class DynamicProgramming {
 public:
  explicit DynamicProgramming(Trials& trials) : trials_(trials) {}

  void run() {
    for (int round = 1; round <= rounds && trials_.goes_on(); ++round) {
      breadth_ = round * breadth_step;
      solved_.clear();
      const std::vector<Candidate> wholes = trials_.ranking().explore(breadth_);
      // The first round leaves room for the subproblems.
      try_best({wholes.begin(), wholes.end()}, static_cast<std::size_t>(std::clamp<double>(
                                                   trials_.room() / 3, 4, whole_candidates)));
      reschedule_leaders();
      for (const Trial& leader : trials_.leaders(beam)) {
        const Context outermost = trials_.ranking().outermost(leader.candidate.schedule);
        solve(solve_children(leader.candidate, {}, outermost), {}, outermost);
      }
      reschedule_leaders();
      // The fine points of a schedule are many, so at first only the best gets them.
      for (const Trial& best : trials_.leaders(std::min<std::size_t>(round, beam)))
        try_best(neighbours(best.candidate, trials_.problem()), whole_candidates);
    }
  }

 private:
  Shortlist& shortlist_for(const SearchPoint& point) {
    return trials_.ranking().shortlist_for(point.schedule);
  }

  /// The first so many of the search points that are.
  std::vector<SearchPoint> worth_trying(const std::vector<SearchPoint>& points, std::size_t count) {
    std::vector<SearchPoint> chosen;
    for (std::size_t i = 0; i < points.size() && chosen.size() < count && trials_.goes_on(); ++i) {
      trials_.look_ahead(points, i);
      if (trials_.is_worth_trying(points[i])) chosen.push_back(points[i]);
    }
    return chosen;
  }

  void try_best(const std::vector<SearchPoint>& points, std::size_t count) {
    trials_.try_out(worth_trying(points, count));
  }

  void reschedule_leaders() {
    std::vector<SearchPoint> variants;
    for (const Trial& leader : trials_.leaders(beam)) {
      for (const Schedule& schedule : variations(leader.candidate.schedule, trials_.problem()))
        variants.push_back({leader.candidate.structure, schedule});
    }
    try_best(variants, variants.size());
  }

  /// Gives the whole search point with the best tree for each subproblem below a node.
  SearchPoint solve_children(SearchPoint whole, const Path& path, const Context& context) {
    const Ruletree node = subtree_at(whole.structure, path);
    if (node->schedule.has(Parameter::Unroll) || context.unrolled) return whole;
    const std::vector<Context> contexts = shortlist_for(whole).contexts_of_children(*node, context);
    for (std::size_t i = 0; i < contexts.size() && trials_.goes_on(); ++i) {
      Path below = path;
      below.push_back(i);
      whole = solve(solve_children(whole, below, contexts[i]), below, contexts[i]);
    }
    return whole;
  }

  SearchPoint solve(const SearchPoint& whole, const Path& path, const Context& context) {
    const Ruletree current = subtree_at(whole.structure, path);
    const auto [solution, is_new] =
        solved_.try_emplace({key_of(current->formula), context, to_string(whole.schedule, ",")});
    std::vector<SearchPoint> rivals{whole}, others;
    for (const Ruletree& tree : is_new ? proposals(whole, current, context) : solution->second)
      others.push_back({replaced(whole.structure, path, tree), whole.schedule});
    if (is_new) others = worth_trying(others, others.size());
    rivals.insert(rivals.end(), others.begin(), others.end());
    std::stable_sort(rivals.begin() + 1, rivals.end(),
                     [&](const SearchPoint& a, const SearchPoint& b) {
                       const double first = trials_.assess(a).cost;
                       return first < trials_.assess(b).cost;
                     });
    rivals.resize(std::min(rivals.size(), 1 + tried_for_subproblem));
    const std::vector<double> costs = trials_.try_out(rivals);
    std::multimap<double, Ruletree> ranked;
    for (std::size_t i = 0; i < rivals.size(); ++i)
      ranked.emplace(costs[i], subtree_at(rivals[i].structure, path));
    solution->second.clear();
    for (const auto& [cost, tree] : ranked) {
      if (solution->second.size() < kept_for_subproblem) solution->second.push_back(tree);
    }
    return {replaced(whole.structure, path, solution->second.front()), whole.schedule};
  }

  /// The other ways to make a codelet, the shortlist, and every breakdown.
  std::vector<Ruletree> proposals(const SearchPoint& whole, const Ruletree& current,
                                  const Context& context) {
    std::vector<Ruletree> trees;
    if (current->schedule.has(Parameter::Unroll)) {
      for (const CodeletSearch::Codelet& codelet :
           shortlist_for(whole).codelets().ranked(current->formula)) {
        if (trees.size() < tried_codelets)
          trees.push_back(with_schedule(codelet.tree, {Parameter::Unroll}));
      }
    }
    const std::vector<Ruletree> listed =
        shortlist_for(whole).best(breadth_ / 2, current->formula, context);
    trees.insert(trees.end(), listed.begin(), listed.end());
    for (const Ruletree& tree : completions(trials_, current->formula, context, whole.schedule))
      trees.push_back(tree);
    return trees;
  }

  Trials& trials_;
  Size breadth_ = 0;
  /// The best trees for each formula, context and schedule.
  std::map<std::tuple<std::string, Context, std::string>, std::vector<Ruletree>> solved_;
};

}  // namespace

void strategies::dp(Trials& trials) { DynamicProgramming(trials).run(); }

}  // namespace volute
