#include "search/space/family.hpp"

namespace volute {
namespace {

/// Up to this size a node counts as a codelet, since `registers` unrolls it without saying so.
constexpr Size largest_implicit_codelet = 16;

/// The breakdowns above the codelets.
std::string family_of(const Ruletree& node) {
  std::string text = head_text(*node->rule, node->parameters) + '[';
  for (const Ruletree& child : node->children) {
    const bool is_codelet =
        child->schedule.has(Parameter::Unroll) || child->formula.cols() <= largest_implicit_codelet;
    text += (is_codelet ? "" : family_of(child)) + ',';
  }
  return text + ']';
}

}  // namespace

bool FamilyQuota::admits(const SearchPoint& point) {
  return ++applicants_[family_of(point.structure)] <= places_;
}

}  // namespace volute
