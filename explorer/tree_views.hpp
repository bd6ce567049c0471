// A ruletree as text, as a picture and for Graphviz.
#pragma once

#include <string>
#include <vector>

#include "codegen/dag/linear_dag.hpp"
#include "explorer/paint.hpp"
#include "rules/ruletree.hpp"

namespace volute {

/// What is shown of a node.
struct DrawnNode {
  std::string formula;
  std::string rule;
  /// The real additions and multiplications of scalar code for the node alone.
  Size operations;
  std::vector<DrawnNode> children{};
  /// Whether its children are left out, because an earlier node has the same.
  bool repeats = false;
};

DrawnNode drawn_tree(const Ruletree& tree, DagCache& dags);

std::string tree_text(const DrawnNode& root, Paint paint);
std::string tree_picture(const DrawnNode& root);
std::string tree_dot(const DrawnNode& root);

}  // namespace volute
