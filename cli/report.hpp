// How the commands talk: results on standard output, progress and notes on standard error.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include <cstdio>
#include "driver/options.hpp"
#include "explorer/paint.hpp"

namespace volute::cli {

using Json = nlohmann::ordered_json;

/// Colours for a terminal, unless NO_COLOR is set.
Paint paint_for(std::FILE* stream);

void print_json(const Json& report);

Json json_of(const OperationCount& operations);

/// A terminal gets one line that is rewritten, and a log a line each time.
void print_progress(const std::string& line, bool finished);

/// The options, with the progress and the notes of work on the formula going to the user.
Options with_reporting(Options options, const Formula& formula);

}  // namespace volute::cli
