#pragma once

#include <string>
#include <vector>

#include "driver/generate.hpp"
#include "runtime/files.hpp"
#include "runtime/toolchain/process.hpp"

namespace volute::test {

/// A folder in which generated files are built the way a user would build them.
class CProject {
 public:
  /// Saves each function's files, and `all.c` or `all.cu`, which includes them all.
  explicit CProject(const std::vector<Generated>& functions);

  void write(const std::string& name, const std::string& text) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  /// Runs a line of shell in the folder.
  [[nodiscard]] ProcessResult shell(const std::string& line) const;
  /// The same, requiring status 0, and giving what it printed.
  [[nodiscard]] std::string output_of(const std::string& line) const;

 private:
  TemporaryFolder folder_;
};

/// Skips the test if Volute's libraries have a sanitizer, since plain programs cannot load those.
void require_plain_libraries();

}  // namespace volute::test
