// Pictures of a formula's factors, as SVG. Both throw BadInput for a formula that is too large to
// draw.
#pragma once

#include <string>
#include <vector>

#include "formula/spl/formula.hpp"

namespace volute {

/// The factors of a product, from left to right. Tensor products, direct sums and powers are
/// distributed over the products inside them.
std::vector<Formula> layers_of(const Formula& formula);

/// The matrix of `whole`, and those of its factors side by side.
std::string factors_picture(const Formula& whole, const std::vector<Formula>& factors);

/// The butterfly diagram of a fully expanded formula, with its data flowing from left to right.
std::string flow_picture(const Formula& expansion);

}  // namespace volute
