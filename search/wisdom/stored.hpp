// What wisdom files and profiles have in common: they are TOML, and name their format and its
// version.
#pragma once

#include <toml++/toml.h>

#include <string>
#include <string_view>

#include "formula/error.hpp"

namespace volute {

/// Throws BadInput, with the line, unless the text is TOML whose `format` is this one, and whose
/// `version` is from 1 to `newest`.
toml::table parse_stored(std::string_view text, std::string_view format, int newest);

/// The lines that say so.
std::string stored_head(std::string_view format, int version);

/// The error for a place in such a text.
BadInput damaged(const toml::node& node, const std::string& cause);

/// Both throw BadInput if the key is missing, or has another type of value.
std::string text_at(const toml::table& table, std::string_view key);
double number_at(const toml::table& table, std::string_view key);

/// A TOML string.
std::string toml_text(const std::string& text);

}  // namespace volute
