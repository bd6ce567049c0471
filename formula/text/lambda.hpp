#pragma once

#include "formula/text/vocabulary.hpp"

namespace volute {

/// The Map of n values with this expression, such as `(a, b) -> a * conj(b)`. Unless the expression
/// declares their kind, its arguments have that of the context. Throws BadInput at the place at
/// fault.
Formula read_map(Size n, const syntax::Expression& lambda, const ReadingContext& context);

}  // namespace volute
