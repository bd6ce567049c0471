// The two files that a user gets for a GPU. docs/cuda.md lists what they promise.
#pragma once

#include "codegen/emit_c.hpp"

namespace volute {

Sources emit_cuda(const Function& function);

std::string emit_cuda_header(const Function& function);

}  // namespace volute
