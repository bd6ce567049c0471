#include "tests/support/c_project.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace volute::test {
namespace {

/// Ends the test, which CTest then counts as skipped, if the command has a word of
/// VOLUTE_TESTS_LACK. The scripts list there the tools that conda-forge does not have.
void skip_for_want_of_tools(const std::string& line) {
  const char* lacking = std::getenv("VOLUTE_TESTS_LACK");
  std::istringstream tools(lacking != nullptr ? lacking : "");
  for (std::string tool; tools >> tool;) {
    if (contains(line, tool)) FAIL("Skipped for want of " << tool);
  }
}

}  // namespace

void require_plain_libraries() {
  if (contains(VOLUTE_CXX_FLAGS, "-fsanitize"))
    FAIL("Skipped for want of a build with no sanitizer");
}

CProject::CProject(const std::vector<Generated>& functions) {
  std::string all;
  for (const Generated& function : functions) {
    save(function, folder_.path());
    all += "#include \"" + function.sources.name + function.sources.ending + "\"\n";
  }
  if (!functions.empty()) write("all" + functions.front().sources.ending, all);
}

void CProject::write(const std::string& name, const std::string& text) const {
  write_files(folder_.path(), {{name, text}});
}

std::string CProject::read(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(folder_.path() / name, std::ios::binary).rdbuf();
  return text.str();
}

ProcessResult CProject::shell(const std::string& line) const {
  skip_for_want_of_tools(line);
  return run({"sh", "-c", R"(cd "$0" && PATH="${1%/*}:$PATH" && )" + line, folder_.path().string(),
              VOLUTE_PROGRAM});
}

std::string CProject::output_of(const std::string& line) const {
  const ProcessResult result = shell(line);
  INFO(line << '\n' << result.output.substr(0, 3000));
  REQUIRE(result.status == 0);
  return result.output;
}

}  // namespace volute::test
