#pragma once

#include <string>

namespace volute::os {

/// The processor that runs this program, as exactly as it can be told from others.
std::string processor();

}  // namespace volute::os
