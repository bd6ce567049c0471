#include "cli/line_editor.hpp"

#include <editline/readline.h>

#include <cerrno>
#include <clocale>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "os/files.hpp"

namespace volute::cli {
namespace {

// The library's callbacks can reach nothing but globals.
Completer active_completer;
std::vector<std::string> matches;

char* next_match(const char* /*word*/, int /*is_later*/) {
  if (matches.empty()) return nullptr;
  char* match = strdup(matches.back().c_str());
  matches.pop_back();
  return match;
}

char** complete(const char* word, int start, int /*end*/) {
  matches = active_completer(std::string(rl_line_buffer).substr(0, start));
  std::erase_if(matches, [&](const std::string& match) { return !match.starts_with(word); });
  // Arguments follow a matrix or a rule at once.
  rl_completion_append_character = !matches.empty() && std::isupper(matches.front().front()) != 0
                                       ? 0
                                       : static_cast<unsigned char>(' ');
  rl_attempted_completion_over = 1;
  return rl_completion_matches(word, next_match);
}

std::filesystem::path history_file() {
  const std::filesystem::path folder = os::state_folder();
  return folder.empty() ? folder : folder / "volute/history";
}

std::optional<std::string> read_edited(const char* prompt) {
  errno = 0;
  const std::unique_ptr<char, void (*)(void*)> line(readline(prompt), std::free);
  if (!line) {
    const bool interrupted = errno == EINTR;
    std::puts("");
    return interrupted ? std::optional<std::string>("") : std::nullopt;
  }
  if (*line != '\0') {
    add_history(line.get());
    write_history(history_file().c_str());
  }
  return line.get();
}

}  // namespace

LineEditor line_editor(const Completer& completer) {
  constexpr int kept_lines = 1000;
  std::setlocale(LC_CTYPE, "");
  // The plain locale would drop the ⊗ of a pasted formula.
  if (MB_CUR_MAX == 1) std::setlocale(LC_CTYPE, "C.UTF-8");
  active_completer = completer;
  rl_readline_name = const_cast<char*>("volute");
  rl_basic_word_break_characters = const_cast<char*>(" \t()[],*^=");
  rl_attempted_completion_function = complete;
  using_history();
  stifle_history(kept_lines);
  std::error_code ignored;
  std::filesystem::create_directories(history_file().parent_path(), ignored);
  read_history(history_file().c_str());
  return read_edited;
}

}  // namespace volute::cli
