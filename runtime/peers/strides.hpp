#pragma once

#include <vector>

#include "formula/spl/specification/arrays.hpp"

namespace volute {

/// The stride of each dimension on the two sides, in values, as FFTW and MKL take them.
std::pair<std::vector<Size>, std::vector<Size>> strides_of(const spl::Transform& named,
                                                           const Arrays& arrays);

}  // namespace volute
