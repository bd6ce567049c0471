// The two files of a function for MPI. docs/mpi.md lists what they promise.
#pragma once

#include <string>

#include "codegen/c/emit_c.hpp"
#include "codegen/mpi/function.hpp"

namespace volute {

Sources emit_mpi(const DistributedFunction& function);

/// All definitions with their prelude, to follow the function's declarations.
std::string emit_mpi_code(const DistributedFunction& function);

// emit_mpi_header.cpp

/// The lines of a comment on what is computed, and on the arrays.
std::string mpi_contract_facts(const DistributedFunction& function);
/// The same for the processor, the threads and the exchanges.
std::string mpi_machine_facts(const DistributedFunction& function);
/// The include and the prototypes, with a comment on each.
std::string mpi_declarations_of(const DistributedFunction& function);

}  // namespace volute
