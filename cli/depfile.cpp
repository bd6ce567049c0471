#include "cli/depfile.hpp"

#include <string>

#include "formula/error.hpp"
#include "formula/text/read_file.hpp"
#include "formula/text/vocabulary.hpp"
#include "runtime/files.hpp"

namespace volute::cli {
namespace {

std::string for_make(const std::filesystem::path& path) {
  std::string text;
  for (const char letter : std::filesystem::absolute(path).generic_string()) {
    if (letter == ' ' || letter == '#') text += '\\';
    text += letter == '$' ? "$$" : std::string(1, letter);
  }
  return text;
}

}  // namespace

void check_depfile(const std::filesystem::path& file, const std::filesystem::path& target) {
  // On Windows and macOS, a path may be spelled in either case.
  if (std::error_code ignored;
      std::filesystem::is_regular_file(file, ignored) &&
      !lower_case(read_file(file)).starts_with(lower_case(for_make(target)) + ':'))
    throw BadInput(file.string() + " is there already, and is no rule that Volute wrote",
                   "give --depfile a file of its own");
}

void write_depfile(const std::filesystem::path& file, const std::filesystem::path& target,
                   const std::vector<std::filesystem::path>& inputs) {
  if (file.empty()) return;
  // It may have the name of a file that has just been generated.
  check_depfile(file, target);
  std::string rule = for_make(target) + ':';
  for (const std::filesystem::path& input : inputs) {
    if (std::filesystem::exists(input)) rule += ' ' + for_make(input);
  }
  write_files(std::filesystem::absolute(file).parent_path(),
              {{file.filename().string(), rule + '\n'}});
}

}  // namespace volute::cli
