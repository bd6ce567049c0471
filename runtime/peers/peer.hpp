// What Intel's libraries are asked to run beside generated code, and what they answer.
#pragma once

#include <string>
#include <vector>

#include "formula/spl/specification/arrays.hpp"
#include "formula/spl/specification/norm.hpp"
#include "machine/isa.hpp"
#include "runtime/verify/timing.hpp"

namespace volute {

struct PeerRequest {
  spl::Transform transform;
  Arrays arrays;
  /// A peer is held to this instruction set, or to its own oldest one.
  Target target;
  /// The input and the output.
  std::vector<void*> pointers;
};

struct PeerPlan {
  Contender run;
  /// The library's own words for its version and for the code that it picked.
  std::string code_path;
  /// How it scales its results.
  Norm norm = Norm::None;
};

}  // namespace volute
