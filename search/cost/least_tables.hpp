// A large prime factor takes tables in proportion to its size, whatever the ruletree. The rules
// alone show that, in far less time than a search for the ruletree takes.
#pragma once

#include "search/problem.hpp"

namespace volute {

/// A lower bound on the bytes of tables of any code for the problem.
Size least_table_bytes(const Problem& problem);

/// The same for a draft, whose spectra have no code yet.
Size least_table_bytes(const Code& draft);

}  // namespace volute
