// A profile as a file. docs/wisdom.md has the format.
#pragma once

#include <filesystem>

#include "search/cost/calibrate.hpp"

namespace volute {

/// Throws BadInput, with the file and the line, if it is damaged or newer than this Volute.
Profile read_profile(const std::filesystem::path& file);

/// Throws BadInput if the file is there and is not a profile that this Volute could read.
void write_profile(const std::filesystem::path& file, const Calibration& calibration,
                   const Isa& isa);

}  // namespace volute
