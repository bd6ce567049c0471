#include "tests/support/c_project.hpp"

#include <fstream>
#include <sstream>

#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace volute::test {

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
