// Where routines and constant tables are defined: in their function's own file, or once for all
// functions of a library that have the same.
#pragma once

#include <compare>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "codegen/c/writer.hpp"

namespace volute {

/// A C definition without its name and its linkage.
struct Definition {
  /// What has to come first: the includes of the intrinsics in the file, and then an attribute.
  std::string preamble;
  std::string attribute;
  /// What stands before the name, what declares it after that, and the body or the initialiser.
  std::string type;
  std::string declarator;
  std::string body;
  /// For a table: the elements that are used, and how many may be loaded.
  std::vector<double> contents{};
  Size length = 0;

  friend auto operator<=>(const Definition&, const Definition&) = default;

  [[nodiscard]] std::string text(std::string_view linkage, std::string_view name) const;
  [[nodiscard]] std::string declaration(std::string_view name) const;
};

class Definitions {
 public:
  using Names = std::map<Definition, std::string>;

  struct Use {
    Size count = 0;
    std::string comment;
    /// For the preprocessor: where a build needs it. An empty one stands for everywhere.
    std::set<std::string> conditions;
  };

  /// `shared` names what another file defines.
  explicit Definitions(const Names* shared = nullptr) : shared_(shared) {}

  /// That of the definitions that follow.
  void set_condition(std::string condition) { condition_ = std::move(condition); }

  /// Writes a static definition with the name, or else declares the shared one. Gives the name to
  /// use.
  std::string define(const Definition& definition, const std::string& name,
                     const std::string& comment, CWriter& writer);

  [[nodiscard]] const std::map<Definition, Use>& uses() const { return uses_; }

 private:
  const Names* shared_;
  std::string condition_;
  std::map<Definition, Use> uses_;
};

}  // namespace volute
