// The simplified DAGs of a function's codelets, as text and for Graphviz.
#pragma once

#include <string>
#include <vector>

#include "codegen/dag/linear_dag.hpp"
#include "explorer/paint.hpp"
#include "rewrite/sigma/loops.hpp"

namespace volute {

struct ShownCodelet {
  std::string name;
  Domain input;
  Domain output;
  LinearDag dag;
};

/// The different codelets of the loop nests, in their order.
std::vector<ShownCodelet> codelets_of(const std::vector<const Stage*>& stages, DagCache& dags);

std::string dag_text(const std::vector<ShownCodelet>& codelets, Paint paint);
std::string dag_dot(const std::vector<ShownCodelet>& codelets);

}  // namespace volute
