#include "search/strategies/shortlist.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "formula/spl/transforms.hpp"

namespace volute {
namespace {

using Kind = Outline::Item::Kind;

/// In a long typed formula, only so many children are tried with other than their best tree.
constexpr std::size_t most_varied_children = 8;
/// Costs that differ by less are equal but for rounding.
constexpr double cost_rounding = 1 + 1e-6;

Size transforms_in(const Formula& formula) {
  Size count = as_transform(formula) ? 1 : 0;
  for (const Formula& operand : formula.operands()) count += transforms_in(operand);
  return count;
}

}  // namespace

Shortlist::Signature Shortlist::Signature::of_codelet(const Formula& codelet) {
  return {static_cast<std::size_t>(codelet.rows()), 1031};
}

Shortlist::Signature& Shortlist::Signature::operator+=(const Signature& next) {
  return *this = {hash * next.weight + next.hash, weight * next.weight};
}

class Shortlist::Leaders {
 public:
  Leaders(const Formula& formula, std::size_t kept_for_each_rule, const Estimator& estimator)
      : formula_(formula),
        kept_(std::max<std::size_t>(kept_for_each_rule, 1)),
        by_rule_(kept_for_each_rule > 0),
        by_inner_rule_(by_rule_ && estimator.is_rough()),
        hopeless_(estimator.hopeless()) {}

  /// No entry that costs more is kept: of any rule, and of an outline's.
  [[nodiscard]] double limit() const { return hopeless_ * least_ * cost_rounding; }
  double limit_for(const Outline* outline) {
    if (inner_child(outline, formula_)) return limit();
    const std::vector<Entry>& list = list_for(outline);
    return list.size() < kept_for(outline) ? limit()
                                           : std::min(limit(), list.back().cost * cost_rounding);
  }

  void offer(const Entry& entry) {
    if (entry.cost > limit_for(entry.outline)) return;
    least_ = std::min(least_, entry.cost);
    const Entry* inner = &entry;
    while (const std::optional<std::size_t> child =
               inner_child(inner->outline, inner->subproblem->formula))
      inner = inner->children[*child];
    std::vector<Entry>& list = list_for(inner->outline);
    const auto alike = std::ranges::find_if(list, [&](const Entry& other) {
      return other.signature.hash == entry.signature.hash &&
             is_deep_on_the_left(other) == is_deep_on_the_left(entry);
    });
    if (alike != list.end() && !precedes(entry, *alike)) return;
    if (alike != list.end()) list.erase(alike);
    list.insert(std::ranges::upper_bound(list, entry, precedes), entry);
    if (list.size() > kept_for(inner->outline)) list.pop_back();
  }

  /// Cheapest first.
  [[nodiscard]] std::vector<Entry> all() const {
    std::vector<Entry> entries;
    for (const auto& [rule, list] : lists_) {
      std::ranges::copy_if(list, std::back_inserter(entries),
                           [&](const Entry& each) { return each.cost <= limit(); });
    }
    std::ranges::stable_sort(entries, precedes);
    return entries;
  }

 private:
  /// Costs that differ by rounding alone keep the order of the rule table.
  static bool precedes(const Entry& a, const Entry& b) {
    return std::pair(static_cast<float>(a.cost), a.outline) <
           std::pair(static_cast<float>(b.cost), b.outline);
  }

  static bool is_deep_on_the_left(const Entry& entry) {
    return !entry.children.empty() && entry.children.front()->outline != nullptr;
  }

  /// Where estimates are rough, an inverse or a scaled transform keeps as many algorithms as the
  /// transform itself. This is the child that it only wraps, which a convolution does not.
  [[nodiscard]] std::optional<std::size_t> inner_child(const Outline* outline,
                                                       const Formula& formula) const {
    if (!by_inner_rule_ || outline == nullptr || transforms_in(formula) > 1) return std::nullopt;
    const std::vector<Formula>& children = outline->application.children;
    const auto child = std::ranges::find_if(children, [&](const Formula& each) {
      return (each.is<spl::Dft>() || each.is<spl::Transform>()) &&
             each.rows() + each.cols() == formula.rows() + formula.cols();
    });
    return child == children.end() ? std::nullopt : std::optional(child - children.begin());
  }

  std::vector<Entry>& list_for(const Outline* outline) {
    if (!by_rule_ || outline == nullptr) return lists_[{}];
    return lists_[{outline->rule, outline->rule->for_gpus_only ? outline : nullptr}];
  }

  /// The splits of a GPU's rules differ in what estimates know least of, so each has a short list.
  [[nodiscard]] std::size_t kept_for(const Outline* outline) const {
    return outline != nullptr && outline->rule->for_gpus_only ? std::min<std::size_t>(kept_, 2)
                                                              : kept_;
  }

  const Formula& formula_;
  std::size_t kept_;
  bool by_rule_;
  bool by_inner_rule_;
  double hopeless_;
  double least_ = std::numeric_limits<double>::infinity();
  std::map<std::pair<const Rule*, const Outline*>, std::vector<Entry>> lists_;
};

std::vector<Ruletree> Shortlist::best(Size count, const Formula& formula, const Context& context) {
  std::vector<Ruletree> trees;
  for (const Entry& entry : solve(subproblems_.of(formula), context)) {
    if (count_of(trees) < count) trees.push_back(tree_of(entry));
  }
  return trees;
}

std::vector<Context> Shortlist::contexts_of_children(const RuletreeNode& node,
                                                     const Context& context) {
  RuleApplication application{node.parameters, {}};
  for (const Ruletree& child : node.children) application.children.push_back(child->formula);
  const Few<Context> contexts =
      contexts_in(outline_of(node.formula, {node.rule, application}), context);
  return {contexts.begin(), contexts.end()};
}

const std::vector<Shortlist::Entry>& Shortlist::solve(const Subproblem& subproblem,
                                                      const Context& context) {
  std::map<Context, std::vector<Entry>>& solved = solutions_[&subproblem].entries;
  if (const auto known = solved.find(context); known != solved.end()) return known->second;
  Entry whole{&subproblem, nullptr, {}, 0, Signature::of_codelet(subproblem.formula)};
  if (context.unrolled) return solved[context] = {whole};

  checkpoint_.pass();
  // Branch and bound: no outline costs less here than in the ideal context, which has few
  // subproblems.
  const std::vector<Entry>& bounds = bounds_of(subproblem, estimator_.ideal(context));
  Leaders leaders(subproblem.formula, kept_for_each_rule_, estimator_);
  // What has no codelet of its own merges into a neighbour for less than any codelet could cost.
  if (bounds.front().signature.hash != 0 &&
      estimator_.is_worth_unrolling(subproblem.formula, context)) {
    whole.cost = codelet_cost(subproblem.formula, context);
    leaders.offer(whole);
  }
  for (const Entry& bound : bounds) {
    if (bound.cost > leaders.limit()) break;
    if (bound.cost <= leaders.limit_for(bound.outline))
      combine(subproblem, *bound.outline, context, &leaders);
  }
  const std::vector<Entry>& entries = solved[context] = leaders.all();
  bytes_ += (count_of(entries) + 1) * Size{sizeof(Entry)};
  return entries;
}

const std::vector<Shortlist::Entry>& Shortlist::bounds_of(const Subproblem& subproblem,
                                                          const Context& ideal) {
  std::vector<Entry>& bounds = solutions_[&subproblem].bounds[ideal];
  if (!bounds.empty()) return bounds;
  std::vector<Entry> all;
  all.reserve(subproblem.outlines.size());
  for (const Outline& outline : subproblem.outlines)
    all.push_back(combine(subproblem, outline, ideal, nullptr));
  std::ranges::stable_sort(all, {}, &Entry::cost);
  bytes_ += count_of(all) * Size{sizeof(Entry)};
  return bounds = std::move(all);
}

Shortlist::Entry Shortlist::combine(const Subproblem& subproblem, const Outline& outline,
                                    const Context& context, Leaders* leaders) {
  const Few<Context> contexts = contexts_in(outline, context);
  const auto& children = subproblem.children[&outline - subproblem.outlines.data()];
  Few<const std::vector<Entry>*> lists;
  Entry entry{&subproblem, &outline, {}, 0, {}};
  for (std::size_t i = 0; i < contexts.size(); ++i) {
    lists.push_back(&solve(*children[i], contexts[i]));
    entry.children.push_back(&lists.back()->front());
  }

  double own = estimator_.overflow(subproblem.formula, outline, context);
  for (const Outline::Item& item : outline.items) {
    if (item.kind == Kind::Child) continue;
    const Context inner = estimator_.inside(context, item);
    own += estimator_.weight(item) * (item.kind == Kind::Codelet ? codelet_cost(item.formula, inner)
                                                                 : estimator_.move(item, inner));
  }

  const double surcharge = estimator_.surcharge(subproblem.formula, outline, context);

  // Gives the cost without the surcharges, which only grows down the list of a child.
  const auto add_up = [&] {
    double plain = entry.cost = own;
    entry.signature = {};
    for (const Outline::Item& item : outline.items) {
      if (item.kind == Kind::Codelet) entry.signature += Signature::of_codelet(item.formula);
      if (item.kind != Kind::Child) continue;
      const Entry& child = *entry.children[item.child];
      // In a tie, a rule goes on with itself: its permutations then merge into one.
      const bool continues = child.outline == nullptr || child.outline->rule == outline.rule;
      const double crowding =
          child.outline == nullptr ? estimator_.crowding(item, contexts[item.child]) : 1;
      entry.cost += estimator_.weight(item) * crowding * child.cost * (continues ? 1 : 1.001);
      entry.signature += child.signature;
      plain += estimator_.weight(item) * child.cost;
    }
    entry.cost *= surcharge;
    return plain;
  };
  add_up();
  Entry best = entry;
  if (leaders == nullptr) return best;
  leaders->offer(best);
  for (std::size_t i = 0; i < std::min(lists.size(), most_varied_children); ++i) {
    for (auto other = lists[i]->begin() + 1; other != lists[i]->end(); ++other) {
      entry.children[i] = &*other;
      if (add_up() > leaders->limit_for(&outline)) break;
      leaders->offer(entry);
    }
    entry.children[i] = best.children[i];
  }
  return best;
}

Shortlist::Few<Context> Shortlist::contexts_in(const Outline& outline,
                                               const Context& context) const {
  Few<Context> contexts(outline.application.children.size(), context);
  for (const Outline::Item& item : outline.items) {
    if (item.kind == Kind::Child) contexts[item.child] = estimator_.inside(context, item);
  }
  return contexts;
}

double Shortlist::codelet_cost(const Formula& formula, const Context& context) {
  return estimator_.codelet(formula, codelets_.best(formula).instructions, context);
}

Ruletree Shortlist::tree_of(const Entry& entry) {
  const Formula& formula = entry.subproblem->formula;
  if (entry.outline == nullptr)
    return with_schedule(codelets_.best(formula).tree, {Parameter::Unroll});
  std::vector<Ruletree> children;
  for (const Entry* child : entry.children) children.push_back(tree_of(*child));
  return make_ruletree(formula, *entry.outline->rule, entry.outline->application.parameters,
                       std::move(children));
}

}  // namespace volute
