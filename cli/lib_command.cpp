// `volute lib`: a manifest in, a folder with a whole library out.

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/depfile.hpp"
#include "cli/report.hpp"
#include "formula/error.hpp"
#include "formula/text/print.hpp"
#include "libgen/files.hpp"
#include "libgen/folder.hpp"

namespace volute::cli {
namespace {

Json describe_library(const Library& library, const std::vector<File>& files,
                      const FolderChanges& changes) {
  Json report{{"name", library.name},
              {"functions", Json::array()},
              {"files", Json::array()},
              {"written", changes.written},
              {"removed", changes.removed}};
  const auto add = [&](const auto& function) {
    report["functions"].push_back({{"name", function.name},
                                   {"formula", to_string(function.specification.formula)},
                                   {"work_bytes", function.work_bytes()},
                                   {"table_bytes", function.table_bytes()}});
  };
  std::ranges::for_each(library.functions, add);
  std::ranges::for_each(library.distributed, add);
  for (const File& file : files) report["files"].push_back(file.name);
  return report;
}

}  // namespace

ExitStatus lib(const Request& request) {
  const Manifest manifest = read_manifest(request.manifest, request.settings);
  require_writable(request.folder);
  // The file is the target of its own rule, so it also records when the library was last made.
  check_depfile(request.depfile, request.depfile);
  const LibraryReporter reporter{[](const ManifestEntry& entry) {
                                   Options options = with_reporting(entry.options, entry.formula);
                                   options.stoppable = false;
                                   return options;
                                 },
                                 [](const std::string& name, std::size_t done, std::size_t all) {
                                   print_progress(fmt::format("[{}/{}] {}", done, all, name),
                                                  done == all);
                                 }};
  const Library library = make_library(manifest, reporter);
  const std::vector<File> files = files_of(library, request.parts);
  const FolderChanges changes = update_folder(request.folder, library.name, files);
  write_depfile(request.depfile, request.depfile, manifest.inputs);
  if (request.json) {
    print_json(describe_library(library, files, changes));
  } else {
    const std::size_t count = library.functions.size() + library.distributed.size();
    fmt::print("{}: {} function{} in {}\n  files: {} written, {} unchanged, {} removed\n",
               library.name, count, count == 1 ? "" : "s", request.folder, changes.written.size(),
               files.size() - changes.written.size(), changes.removed.size());
  }
  return ExitStatus::Done;
}

}  // namespace volute::cli
