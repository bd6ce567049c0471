// The code of the requests so far, so that an equal one gets the same.
#pragma once

#include <memory>
#include <string>

#include "driver/api/volute.hpp"

namespace volute {

using SharedCode = std::shared_ptr<const CompiledFunction::State>;

/// Null unless that code has an owner still, or is among the latest few.
SharedCode recall_code(const std::string& request);

/// `bytes` is about the memory that the code holds, apart from its formula.
void remember_code(const std::string& request, const SharedCode& code, std::size_t bytes);

}  // namespace volute
