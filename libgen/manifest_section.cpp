#include "libgen/manifest_section.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "formula/text/edit_distance.hpp"

namespace volute {
namespace {

using Type = NamedOption::Type;

std::optional<std::string> value_text(const toml::node& node, Type type) {
  if (const auto* flag = node.as_boolean(); flag != nullptr && type == Type::Flag)
    return flag->get() ? "true" : "false";
  if (const auto* integer = node.as_integer();
      integer != nullptr && (type == Type::Integer || type == Type::Number))
    return std::to_string(integer->get());
  if (const auto* number = node.as_floating_point(); number != nullptr && type == Type::Number)
    return fmt::format("{}", number->get());
  return type == Type::Text || type == Type::File ? node.value_exact<std::string>() : std::nullopt;
}

std::string_view type_in_words(Type type) {
  switch (type) {
    case Type::Flag: return "true or false, without quotes";
    case Type::Integer: return "a whole number, without quotes";
    case Type::Number: return "a number, without quotes";
    case Type::Text:
    case Type::File: break;
  }
  return "a text in quotes";
}

}  // namespace

std::string Section::place(std::string_view key) const {
  const toml::node* node = table_.get(key);
  return fmt::format(
      "{}: line {}", file_.string(),
      std::max<toml::source_index>(1, (node != nullptr ? *node : table_).source().begin.line));
}

BadInput Section::error(std::string_view key, const std::string& cause,
                        const std::string& hint) const {
  BadInput error(cause, hint);
  error.add_context(place(key));
  return error;
}

std::vector<std::string> Section::items(std::string_view key, Type type, bool may_be_list) const {
  std::vector<std::string> texts;
  const auto add = [&](const toml::node& node) {
    const std::optional<std::string> text = value_text(node, type);
    if (!text)
      throw error(
          key, fmt::format("'{}' has the wrong type of value", key),
          fmt::format("give {}{}", type_in_words(type), may_be_list ? ", or a list of those" : ""));
    texts.push_back(*text);
  };
  const toml::node* node = table_.get(key);
  if (node == nullptr) return texts;
  if (may_be_list && node->is_array()) {
    for (const toml::node& item : *node->as_array()) add(item);
  } else {
    add(*node);
  }
  if (texts.empty())
    throw error(key, fmt::format("the list '{}' is empty", key), "give at least one value");
  return texts;
}

std::optional<std::string> Section::text(std::string_view key) const {
  const std::vector<std::string> texts = items(key, Type::Text, false);
  return texts.empty() ? std::nullopt : std::optional(texts.front());
}

bool Section::flag(std::string_view key) const {
  return items(key, Type::Flag, false) == std::vector<std::string>{"true"};
}

std::vector<Size> Section::integers(std::string_view key) const {
  std::vector<Size> numbers;
  for (const std::string& text : items(key, Type::Integer, true))
    numbers.push_back(std::stoll(text));
  return numbers;
}

std::vector<Precision> Section::precisions() const {
  std::vector<Precision> all;
  for (const std::string& text : items("precision", Type::Text, true))
    all.push_back(at_place(place("precision"), [&] {
      return with_settings({}, {{&find_option("precision"), text}}).precision;
    }));
  return all;
}

std::vector<Setting> Section::settings() const {
  std::vector<Setting> settings;
  for (const auto& item : table_) {
    const std::string_view key = item.first.str();
    if (key == "precision" || own_keys_.contains(key)) continue;
    const NamedOption& option = *at_place(place(key), [&] { return &option_for(key); });
    const bool may_be_list = option.name == "isa" || (option.type == Type::Integer &&
                                                      option.topic == NamedOption::Topic::Layout);
    std::string value = fmt::format("{}", fmt::join(items(key, option.type, may_be_list), ","));
    if (option.type == Type::File && !value.empty()) value = (file_.parent_path() / value).string();
    at_place(place(key), [&] { with_settings({}, {{&option, value}}); });
    settings.push_back({&option, value});
  }
  return settings;
}

const NamedOption& Section::option_for(std::string_view key) const {
  std::string spelled(key);
  std::ranges::replace(spelled, '-', '_');
  if (spelled != key && has(spelled))
    throw BadInput(fmt::format("'{}' and '{}' are one option", key, spelled), "remove one");
  std::vector<std::string> keys(own_keys_.begin(), own_keys_.end());
  for (const NamedOption& option : named_options()) {
    std::string& name = keys.emplace_back(option.name);
    std::ranges::replace(name, '-', '_');
    if (name == spelled) return option;
  }
  throw BadInput(fmt::format("unknown key '{:.60}'", key),
                 did_you_mean(key, keys,
                              fmt::format("the keys here are {}, and the options of 'volute gen'",
                                          fmt::join(own_keys_, ", "))));
}

}  // namespace volute
