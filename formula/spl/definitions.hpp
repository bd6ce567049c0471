#pragma once

#include "formula/spl/formula.hpp"

namespace volute {

/// Whether it is a named transform other than a DFT in one dimension, an adjoint, a FIR, a CZT,
/// or a power of a circulant that would take long to apply so many times.
bool has_definition(const Formula& formula);

/// Such a formula or any power of a circulant, written with complex DFTs and with transforms of
/// fewer dimensions. It spells out the defining sum with no thought of speed, so that the reference
/// evaluator owes nothing to the rules.
Formula definition_of(const Formula& formula);

}  // namespace volute
