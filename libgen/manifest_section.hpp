// The keys of one table of a manifest: its top, or a [[transform]].
#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "driver/settings.hpp"
#include "formula/error.hpp"

namespace volute {

class Section {
 public:
  /// `own_keys` are those that are no options.
  Section(const toml::table& table, std::filesystem::path file, std::set<std::string_view> own_keys)
      : table_(table), file_(std::move(file)), own_keys_(std::move(own_keys)) {}

  /// The file, and the line of the key, or else that of the table.
  [[nodiscard]] std::string place(std::string_view key = "") const;
  [[nodiscard]] BadInput error(std::string_view key, const std::string& cause,
                               const std::string& hint) const;

  [[nodiscard]] bool has(std::string_view key) const { return table_.contains(key); }
  [[nodiscard]] bool holds(std::string_view key, Size value) const {
    return table_[key].value_exact<Size>() == value;
  }

  // All of these throw BadInput for a value of another type.
  [[nodiscard]] std::optional<std::string> text(std::string_view key) const;
  [[nodiscard]] bool flag(std::string_view key) const;
  /// One, or a list of them. None if the key is not there.
  [[nodiscard]] std::vector<Size> integers(std::string_view key) const;
  [[nodiscard]] std::vector<Precision> precisions() const;
  /// All options but the precision. The names of files are relative to the manifest.
  [[nodiscard]] std::vector<Setting> settings() const;

 private:
  [[nodiscard]] const NamedOption& option_for(std::string_view key) const;
  /// The value, or the items of a list, as an option of this type takes them.
  [[nodiscard]] std::vector<std::string> items(std::string_view key, NamedOption::Type type,
                                               bool may_be_list) const;

  const toml::table& table_;
  std::filesystem::path file_;
  std::set<std::string_view> own_keys_;
};

}  // namespace volute
