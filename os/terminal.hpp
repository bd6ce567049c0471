// The standard streams.
#pragma once

#include <cstdio>
#include <optional>
#include <string>

namespace volute::os {

/// Makes them carry bytes unchanged, and a terminal show those as UTF-8 until the program ends.
void prepare_standard_streams();

bool is_terminal(std::FILE* stream);

/// Whether it is a terminal that follows escape sequences.
bool shows_colours(std::FILE* stream);

/// A line from the terminal at standard input, with the editing that the system gives. Nothing at
/// the end of the input, and an empty line after Ctrl-C.
std::optional<std::string> read_typed_line();

}  // namespace volute::os
