#include "codegen/c/definitions.hpp"

namespace volute {

std::string Definition::text(std::string_view linkage, std::string_view name) const {
  return fmt::format("{}{}{} {}{}{}\n", attribute, linkage, type, name, declarator, body);
}

std::string Definition::declaration(std::string_view name) const {
  return fmt::format("{}extern VOLUTE_HIDDEN {} {}{};\n", attribute, type, name,
                     contents.empty() ? declarator : "[]");
}

std::string Definitions::define(const Definition& definition, const std::string& name,
                                const std::string& comment, CWriter& writer) {
  Use& use = uses_[definition];
  if (++use.count == 1) use.comment = comment;
  use.conditions.insert(condition_);
  if (!comment.empty()) writer.comment(comment);
  if (shared_ != nullptr && shared_->contains(definition)) {
    writer.line("{}", definition.declaration(shared_->at(definition)));
    return shared_->at(definition);
  }
  writer.verbatim(definition.text("static ", name));
  return name;
}

}  // namespace volute
