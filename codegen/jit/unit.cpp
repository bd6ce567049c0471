#include "codegen/jit/unit.hpp"

#include "codegen/jit/lower.hpp"
#include "formula/overloaded.hpp"

namespace volute::jit {

Unit::Unit(const ir::Module& module, std::size_t variant, const Convention& convention,
           Selection::Select select, std::function<void()> checkpoint)
    : variant(variant), convention(convention), select(select), checkpoint(std::move(checkpoint)) {
  image.kept_buffers = module.kept_buffers;
  image.zeroed_bytes = module.kept_buffers > 0 ? word_bytes : 0;
  image.constants.resize(service_count * word_bytes);
  const Overloaded add{[&](const ir::Global& each) { declare(each); },
                       [&](const ir::Procedure& each) {
                         sources_[each.name] = &each;
                         count_calls(each.body);
                       }};
  for (const ir::Section* section : {&module.variants.at(variant), &module.entry_points}) {
    for (const auto& declaration : section->declarations) std::visit(add, declaration);
  }
}

bool Unit::is_called_once(const std::string& name) const {
  return source_of(name).role == ir::Procedure::Role::Internal && calls_.at(name) == 1;
}

int Unit::number_of(const std::string& name) {
  if (!numbers_.contains(name)) {
    Procedure lowered = lower(source_of(name), *this);
    numbers_[name] = static_cast<int>(procedures.size());
    procedures.push_back(std::move(lowered));
  }
  return numbers_.at(name);
}

Size Unit::align_constants() {
  image.constants.resize(round_up(count_of(image.constants), Caches::line_bytes));
  return count_of(image.constants);
}

Affine Unit::address_of(const std::vector<std::byte>& constants) {
  const auto [known, is_new] = pools_.try_emplace(constants, align_constants());
  if (is_new) image.constants.insert(image.constants.end(), constants.begin(), constants.end());
  return Affine::of(region::constants, known->second);
}

void Unit::declare(const ir::Global& global) {
  const ScalarType type = global.variable->type.scalar;
  if (global.contents.empty()) {
    const Size start = round_up(image.zeroed_bytes, Caches::line_bytes);
    image.zeroed_bytes = start + global.length * size_of(type);
    globals_[global.variable->name] = Affine::of(region::zeroed, start);
    return;
  }
  globals_[global.variable->name] = Affine::of(region::constants, align_constants());
  append_numbers(global.contents, type, image.constants);
}

void Unit::count_calls(const ir::Expr& expr) {
  if (expr->op == ir::Operator::Call) ++calls_[expr->name];
  for (const ir::Expr& operand : expr->operands) count_calls(operand);
}

void Unit::count_calls(const ir::Statements& statements) {
  const Overloaded count{[&](const ir::Expr& each) { count_calls(each); },
                         [&](const ir::Dispatch& each) { count_calls(each.cases.at(variant)); },
                         [&](const auto& each) {
                           if constexpr (requires { each.body; }) count_calls(each.body);
                           if constexpr (requires { each.value; }) count_calls(each.value);
                         }};
  for (const ir::Statement& statement : statements) std::visit(count, statement.value);
}

}  // namespace volute::jit
