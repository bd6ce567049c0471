#include "os/terminal.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string_view>

namespace volute::os {

void prepare_standard_streams() {}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

bool shows_colours(std::FILE* stream) {
  const char* kind = std::getenv("TERM");
  return is_terminal(stream) && kind != nullptr && std::string_view(kind) != "dumb";
}

std::optional<std::string> read_typed_line() {
  std::string line;
  errno = 0;
  for (int letter = 0; (letter = std::getchar()) != EOF; line += static_cast<char>(letter)) {
    if (letter == '\n') return line;
  }
  const bool interrupted = errno == EINTR;
  std::clearerr(stdin);
  std::puts("");
  return interrupted ? std::optional<std::string>("") : std::nullopt;
}

}  // namespace volute::os
