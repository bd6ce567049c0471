#include "codegen/c/prelude.hpp"

#include <algorithm>
#include <iterator>
#include <regex>
#include <sstream>
#include <vector>

#include "codegen/c/listing.hpp"

namespace volute {
namespace {

constexpr std::string_view c_prelude =
#include "c_prelude.inc"
#include "factors.inc"
#include "fixed_point.inc"
#include "lanes.inc"
// These two use those before them.
#include "generic.inc"
#include "helium.inc"
    ;
constexpr std::string_view cuda_prelude =
#include "cuda_prelude.inc"
    ;

constexpr std::string_view mpi_prelude =
#include "mpi_boxes.inc"
#include "mpi_plan.inc"
#include "mpi_tiles.inc"
// This one uses all of the others.
#include "mpi_exchanges.inc"
    ;

struct PreludeSection {
  /// Code that has any of these needs the text.
  std::vector<std::string> words;
  std::string text;
};

/// Each uses only those before it.
std::vector<PreludeSection> prelude_sections(Dialect dialect) {
  std::vector<PreludeSection> all;
  std::istringstream lines(std::string(c_prelude) += dialect == Dialect::Cuda  ? cuda_prelude
                                                     : dialect == Dialect::Mpi ? mpi_prelude
                                                                               : "");
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("//=")) {
      std::istringstream words(line.substr(3));
      all.push_back({{std::istream_iterator<std::string>(words), {}}, ""});
    } else if (!line.empty() && !line.starts_with("//")) {
      all.back().text += line + '\n';
    }
  }
  all.push_back({{"volute_run_f64("}, listing_interpreter(Precision::F64)});
  all.push_back({{"volute_run_f32("}, listing_interpreter(Precision::F32)});
  all.push_back({{"volute_run_chain_f64("}, chain_interpreter(Precision::F64)});
  all.push_back({{"volute_run_chain_f32("}, chain_interpreter(Precision::F32)});
  return all;
}

}  // namespace

std::string with_prelude(std::string code, Dialect dialect) {
  const std::vector<PreludeSection> sections = prelude_sections(dialect);
  std::string prelude;
  for (auto section = sections.rbegin(); section != sections.rend(); ++section) {
    const auto is_used = [&](std::string_view word) {
      return code.find(word) != std::string::npos || prelude.find(word) != std::string::npos;
    };
    if (std::ranges::any_of(section->words, is_used)) prelude.insert(0, section->text + '\n');
  }
  prelude.insert(0, "#include <stddef.h>\n#include <stdint.h>\n\n");
  return (dialect == Dialect::Cuda ? "#include <cuda_runtime.h>\n" : "") + prelude +
         std::move(code);
}

bool is_in_prelude(std::string_view name) {
  if (name != "Sleep" && !name.starts_with("volute_") && !name.starts_with("VOLUTE_")) return false;
  const std::regex word("\\b" + std::string(name) + "\\b");
  const auto has_it = [&](const PreludeSection& each) {
    return std::regex_search(each.text, word);
  };
  return std::ranges::any_of(prelude_sections(Dialect::Cuda), has_it) ||
         std::ranges::any_of(prelude_sections(Dialect::Mpi), has_it);
}

}  // namespace volute
