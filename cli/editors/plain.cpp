// Without libedit, a line has the editing that the terminal itself gives.
#include <cstdio>

#include "cli/line_editor.hpp"
#include "os/terminal.hpp"

namespace volute::cli {

LineEditor line_editor(const Completer& /*completer*/) {
  return [](const char* prompt) {
    std::fputs(prompt, stdout);
    std::fflush(stdout);
    return os::read_typed_line();
  };
}

}  // namespace volute::cli
