// Loop merging: a permutation or diagonal next to a stage becomes part of that stage's index maps
// and scale factors, so that it costs no pass over the data.
#pragma once

#include "rewrite/lower/factors.hpp"
#include "rewrite/sigma/loops.hpp"

namespace volute {

/// Turns the program into program · map. If that cannot be done with a few loop nests, it gives
/// false and leaves the program as it was.
bool merge_before(Program& program, const Factor& map);

/// The same for map · program.
bool merge_after(Program& program, const Factor& map);

enum class Side { Gather, Scatter };

/// Adds a scaling at one end of a body, or multiplies it into the one that is there if they
/// may merge.
void attach(std::vector<Operation>& body, Side side, Scaling scaling);

/// The same for the map of the caller's arrays, on the input or the output of a whole batch.
bool merge_arrays(Program& program, Side side, const ArrayMap& map, std::size_t interleaved_loops);

/// The stages that read the input, or those that write the output.
std::vector<Stage*> stages_at(Program& program, Side side);
/// Whether the bodies of those stages stay short enough with so many accesses for each on that
/// side.
bool has_short_bodies(Program& program, Side side, Size copies);
bool are_parts_of_one_value(const Access& re, const Access& im);

}  // namespace volute
