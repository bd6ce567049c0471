// A manifest: the transforms of a library, in TOML. docs/libraries.md has the format.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "driver/settings.hpp"

namespace volute {

/// One function of the library.
struct ManifestEntry {
  Formula formula;
  /// With its name.
  Options options;
  /// The function that finds it, if there is one, and the size for which it does.
  std::string lookup;
  Size size = 0;
  /// The file and the line, for messages.
  std::string place;
};

struct Manifest {
  std::string name;
  bool fftw_api = false;
  /// What a transform gets unless it says otherwise.
  Options defaults;
  std::vector<ManifestEntry> entries;
  /// The manifest itself, and the files that it names.
  std::vector<std::filesystem::path> inputs;
};

/// The settings replace those at the top of the manifest. Throws BadInput, with the file and the
/// line, if the manifest or any request in it is not valid.
Manifest read_manifest(const std::filesystem::path& file,
                       const std::vector<Setting>& settings = {});

}  // namespace volute
