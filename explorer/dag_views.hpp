// The simplified networks of a function's kernels, as text and for Graphviz.
#pragma once

#include <string>
#include <vector>

#include "codegen/network.hpp"
#include "explorer/paint.hpp"
#include "rewrite/loops.hpp"

namespace volute {

struct ShownKernel {
  std::string name;
  Domain input;
  Domain output;
  Network network;
};

/// The different kernels of the pieces, in their order.
std::vector<ShownKernel> kernels_of(const std::vector<const Stage*>& stages,
                                    NetworkCache& networks);

std::string dag_text(const std::vector<ShownKernel>& kernels, Paint paint);
std::string dag_dot(const std::vector<ShownKernel>& kernels);

}  // namespace volute
