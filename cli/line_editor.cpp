#include "cli/line_editor.hpp"

#include <editline/readline.h>

#include <cerrno>
#include <clocale>
#include <cstdlib>
#include <cstring>
#include <memory>

namespace volute::cli {
namespace {

// The library's callbacks can reach nothing but globals.
LineEditor::Completer active_completer;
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
  const char *state = std::getenv("XDG_STATE_HOME"), *home = std::getenv("HOME");
  if (state != nullptr && *state == '/') return std::filesystem::path(state) / "volute/history";
  return home != nullptr && *home == '/'
             ? std::filesystem::path(home) / ".local/state/volute/history"
             : "";
}

}  // namespace

LineEditor::LineEditor(Completer completer) : history_(history_file()) {
  constexpr int kept_lines = 1000;
  std::setlocale(LC_CTYPE, "");
  // The plain locale would drop the ⊗ of a pasted formula.
  if (MB_CUR_MAX == 1) std::setlocale(LC_CTYPE, "C.UTF-8");
  active_completer = std::move(completer);
  rl_readline_name = "volute";
  rl_basic_word_break_characters = " \t()[],*^=";
  rl_attempted_completion_function = complete;
  using_history();
  stifle_history(kept_lines);
  std::error_code ignored;
  std::filesystem::create_directories(history_.parent_path(), ignored);
  read_history(history_.c_str());
}

LineEditor::~LineEditor() { active_completer = nullptr; }

std::optional<std::string> LineEditor::read(const char* prompt) {
  errno = 0;
  const std::unique_ptr<char, void (*)(void*)> line(readline(prompt), std::free);
  if (!line) {
    const bool interrupted = errno == EINTR;
    std::puts("");
    return interrupted ? std::optional<std::string>("") : std::nullopt;
  }
  if (*line != '\0') {
    add_history(line.get());
    write_history(history_.c_str());
  }
  return line.get();
}

}  // namespace volute::cli
