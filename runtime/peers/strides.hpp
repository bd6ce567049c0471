#pragma once

#include <vector>

#include "formula/spl/arrays.hpp"

namespace volute {

/// The stride of each dimension on one side, in values, as FFTW and MKL take it.
std::vector<Size> strides_of(const spl::Transform& transform, const ArrayMap& map);

}  // namespace volute
