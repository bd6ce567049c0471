#include "search/wisdom/profile_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formula/text/read_file.hpp"
#include "os/host.hpp"
#include "runtime/files.hpp"
#include "search/wisdom/stored.hpp"

namespace volute {
namespace {

constexpr std::string_view profile_format = "volute-profile";
constexpr int profile_version = 2;

/// A feature that the file lacks keeps its built-in weight. One that is newer than the file gets
/// none, because the other weights were fitted to account for everything.
Profile parse_profile(const std::string& text, const std::filesystem::path& file) try {
  const toml::table table = parse_stored(text, profile_format, profile_version);
  const toml::table* weights = table["weights"].as_table();
  if (weights == nullptr || weights->empty()) throw damaged(table, "the profile has no [weights]");
  Profile profile = built_in_profile();
  const std::span<const Feature> features = all_features();
  for (std::size_t i = 0; i < features.size(); ++i) {
    if (features[i].since > table["version"].value_or(0)) profile[i] = 0;
  }
  for (const auto& [key, value] : *weights) {
    const auto feature = std::ranges::find_if(
        features, [name = key.str()](const Feature& each) { return each.name == name; });
    if (feature == features.end())
      throw damaged(value, fmt::format("unknown weight '{:.60}'", key.str()));
    profile[feature - features.begin()] = number_at(*weights, key.str());
  }
  return profile;
} catch (BadInput& error) {
  error.add_context(file.string());
  throw;
}

}  // namespace

Profile read_profile(const std::filesystem::path& file) {
  return parse_profile(read_file(file), file);
}

void write_profile(const std::filesystem::path& file, const Calibration& calibration,
                   const Isa& isa) {
  std::string text =
      "# What one of each thing costs on a machine, for Volute's cost model.\n" +
      stored_head(profile_format, profile_version) +
      fmt::format("processor = {}\ncompiler = {}\nisa = '{}'\n\n[weights]\n",
                  toml_text(os::processor()), toml_text(calibration.compiler), isa.name);
  for (std::size_t i = 0; i < calibration.profile.size(); ++i)
    text += fmt::format("{} = {:.4f}\n", all_features()[i].name, calibration.profile[i]);
  update_file(file, [&](const std::string& before) {
    if (!before.empty()) parse_profile(before, file);
    return text;
  });
}

}  // namespace volute
