// Machine code beside the C of the same ruletree.
#pragma once

#include <vector>

#include "driver/generate.hpp"

namespace volute::test {

/// Skips the test if Volute was built without asmjit.
void require_assembler();

/// Checks that the machine code for an architecture keeps to its bound and its arrays, and gives
/// the same bits as C that is built without contraction. QEMU runs that of another processor than
/// this. A function with NAME_many is called through that, with the layout of NAME.
void check_same_bits(const std::vector<Generated>& all, Architecture architecture);

}  // namespace volute::test
