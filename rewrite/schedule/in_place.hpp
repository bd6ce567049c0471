#pragma once

#include "rewrite/sigma/loops.hpp"

namespace volute {

/// Whether each iteration writes exactly the addresses that it reads. No two iterations write one
/// address, so then none overwrites what another has yet to read.
bool can_run_in_place(const Program& program, const Stage& stage);

/// Whether the program is right when its input and its output are the same memory.
bool reads_before_it_writes(const Program& program);

/// Whether a loop nest only copies values to the index that they already have.
bool is_idle(const LoopNest& nest);

}  // namespace volute
