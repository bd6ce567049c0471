#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace volute::cli {

/// Gives the words that may follow the start of a line.
using Completer = std::function<std::vector<std::string>(const std::string&)>;

/// Reads a line at a terminal. Nothing at the end of the input. A signal gives an empty line.
using LineEditor = std::function<std::optional<std::string>(const char* prompt)>;

/// With libedit, it has completion, and a history that is kept between runs. There is one at a
/// time.
LineEditor line_editor(const Completer& completer);

}  // namespace volute::cli
