#pragma once

#include <string>
#include <string_view>

#include <vector>
#include "codegen/c/definitions.hpp"
#include "codegen/c/writer.hpp"
#include "codegen/simd/code.hpp"

namespace volute {

std::string table_name(const std::string& prefix, int table);
/// What a GPU reads. A table that is computed is filled on the host, and copied there.
std::string device_table_name(const Code& code, const std::string& prefix, int table);
std::string_view element_type(const Code& code, int table);

/// What is added to a table's name for its current row, in terms of the counters of its loops.
std::string row_offset(const Table& table);

/// The prefix of the names that belong to one of the code's spectra.
std::string spectrum_prefix(const std::string& prefix, std::size_t spectrum);

/// Writes the tables: as constants, or as arrays and a function `static int PREFIX_fill(void)`,
/// which gives 0 on success. That function calls the `_run` and `_fill` of each spectrum.
/// Gives the names of the tables. Those of a GPU are never shared.
std::vector<std::string> emit_tables(const Code& code, const std::string& prefix,
                                     Definitions& definitions, CWriter& writer);

}  // namespace volute
