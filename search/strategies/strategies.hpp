// The strategies. Each proposes search points to the trials for as long as those go on, and knows
// nothing of the objective, the clock or the compiler.
#pragma once

#include "search/strategies/trials.hpp"

namespace volute::strategies {

/// Takes the word of the cost model, and times nothing.
void model(Trials& trials);
void dp(Trials& trials);
void evolve(Trials& trials);
void hill(Trials& trials);
void random(Trials& trials);
void exhaustive(Trials& trials);
void learned(Trials& trials);

}  // namespace volute::strategies
