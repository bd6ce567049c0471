// `volute lib`: a manifest in, a folder with a whole library out.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/report.hpp"
#include "formula/error.hpp"
#include "formula/text/print.hpp"
#include "libgen/files.hpp"
#include "libgen/folder.hpp"

namespace volute::cli {
namespace {

std::string for_make(const std::filesystem::path& path) {
  std::string text;
  for (const char letter : std::filesystem::absolute(path).string()) {
    if (letter == ' ' || letter == '#') text += '\\';
    text += letter == '$' ? "$$" : std::string(1, letter);
  }
  return text;
}

/// The file is the target of its own rule, so it also records when the library was last made.
void write_depfile(const std::filesystem::path& file, const Manifest& manifest) {
  std::string rule = for_make(file) + ':';
  for (const std::filesystem::path& input : manifest.inputs) {
    if (std::filesystem::exists(input)) rule += ' ' + for_make(input);
  }
  write_files(std::filesystem::absolute(file).parent_path(),
              {{file.filename().string(), rule + '\n'}});
}

Json describe_library(const Library& library, const std::vector<File>& files,
                      const FolderChanges& changes) {
  Json report{{"name", library.name},
              {"functions", Json::array()},
              {"files", Json::array()},
              {"written", changes.written},
              {"removed", changes.removed}};
  for (const Function& function : library.functions) {
    report["functions"].push_back({{"name", function.name},
                                   {"formula", to_string(function.specification.formula)},
                                   {"work_bytes", function.work_bytes()},
                                   {"table_bytes", function.table_bytes()}});
  }
  for (const File& file : files) report["files"].push_back(file.name);
  return report;
}

}  // namespace

ExitStatus lib(const Request& request) {
  const Manifest manifest = read_manifest(request.manifest, request.settings);
  require_writable(request.folder);
  if (std::error_code ignored;
      std::filesystem::is_regular_file(request.depfile, ignored) &&
      !read_file(request.depfile).starts_with(for_make(request.depfile) + ':'))
    throw BadInput(request.depfile + " is there already, and is no rule that Volute wrote",
                   "give --depfile a file of its own");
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
  if (!request.depfile.empty()) write_depfile(request.depfile, manifest);
  if (request.json) {
    print_json(describe_library(library, files, changes));
  } else {
    fmt::print("{}: {} function{} in {}\n  files: {} written, {} unchanged, {} removed\n",
               library.name, library.functions.size(), library.functions.size() == 1 ? "" : "s",
               request.folder, changes.written.size(), files.size() - changes.written.size(),
               changes.removed.size());
  }
  return ExitStatus::Done;
}

}  // namespace volute::cli
