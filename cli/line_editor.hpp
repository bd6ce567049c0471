#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace volute::cli {

/// Reads lines at a terminal, with editing, completion, and a history that is kept between runs.
/// There is one at a time.
class LineEditor {
 public:
  /// Gives the words that may follow the start of a line.
  using Completer = std::function<std::vector<std::string>(const std::string&)>;

  explicit LineEditor(Completer completer);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor();

  /// Nothing at the end of the input. A signal gives an empty line.
  std::optional<std::string> read(const char* prompt);

 private:
  std::filesystem::path history_;
};

}  // namespace volute::cli
