// Options by their names, as the command line, a manifest and the C++ interface all give them.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "driver/options.hpp"

namespace volute {

struct NamedOption {
  enum class Type { Flag, Integer, Number, Text, File };
  /// What it bears on.
  enum class Topic { Code, Layout, Search };

  /// Its flag, without the dashes in front.
  std::string name;
  Type type;
  Topic topic;
  /// For people: what its value looks like, and what it does.
  std::string values;
  std::string help;
  /// Takes the value as text, which for a flag is `true` or `false`. Throws BadInput.
  std::function<void(Options&, const std::string&)> set;
};

/// In the order in which they take effect, so that an option for one side wins over that for both.
const std::vector<NamedOption>& named_options();

/// The name may have underscores for its hyphens. Throws BadInput, with a suggestion, for an
/// unknown one.
const NamedOption& find_option(std::string_view name);

struct Setting {
  const NamedOption* option;
  std::string value;
};

/// Applies them in the order of named_options().
Options with_settings(Options options, std::vector<Setting> settings);

}  // namespace volute
