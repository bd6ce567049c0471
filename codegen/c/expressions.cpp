// How C and CUDA C++ spell each operator. Their helpers are in prelude.cpp.
#include <fmt/args.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "codegen/c/intrinsics.hpp"
#include "codegen/c/printer.hpp"

namespace volute {
namespace {

using ir::Operator;

enum Precedence { Any, Conditional, Logical, Comparison, Sum, Product, Prefix, Postfix };

/// The first row that fits an expression spells it. A pattern numbers the operands, which {all}
/// lists. {type} is the result's type, {kind} Volute's name for that, {stored} that for the first
/// operand's, and {module} the module's.
struct OperatorRow {
  Operator op;
  std::string_view pattern;
  Precedence precedence = Postfix;
  /// How tightly the first operand and the others have to bind.
  Precedence first = Any;
  Precedence others = Any;
  /// Whether it is only for a first operand of the type WideComplex.
  bool wide = false;
  /// Whether it is only for first two operands of different types.
  bool converts = false;
};

constexpr std::array operator_rows{
    OperatorRow{Operator::Call, "{name}({all})"},
    OperatorRow{Operator::Element, "{0}[{1}]", Postfix, Postfix},
    OperatorRow{Operator::Add, "{0} + {1}", Sum, Sum, Product},
    OperatorRow{Operator::Subtract, "{0} - {1}", Sum, Sum, Product},
    OperatorRow{Operator::Multiply, "{0}*{1}", Product, Product, Prefix},
    OperatorRow{Operator::Divide, "{0} / {1}", Product, Product, Prefix},
    OperatorRow{Operator::Remainder, "{0} % {1}", Product, Product, Prefix},
    OperatorRow{Operator::Negate, "-{0}", Prefix, Postfix},
    OperatorRow{Operator::Less, "{0} < {1}", Comparison, Sum, Sum},
    OperatorRow{Operator::Equal, "{0} == {1}", Comparison, Sum, Sum},
    OperatorRow{Operator::And, "{0} && {1}", Logical, Logical, Comparison},
    OperatorRow{Operator::Or, "{0} || {1}", Logical, Logical, Comparison},
    OperatorRow{Operator::Not, "!{0}", Prefix, Prefix},
    OperatorRow{Operator::Select, "{0} ? {1} : {2}", Conditional, Logical, Logical},
    OperatorRow{Operator::Cast, "({type}){0}", Prefix, Prefix},
    OperatorRow{Operator::Align,
                "({type} *)((char *){0} + ((uintptr_t){2} - (uintptr_t){0}) % {1})", Prefix,
                Prefix},
    OperatorRow{Operator::Unhoisted, "volute_unhoisted({all})"},
    OperatorRow{Operator::Advance, "VOLUTE_ADVANCE({all})"},
    OperatorRow{Operator::PowerModulo, "volute_power({all})"},
    OperatorRow{Operator::MakeComplex, "volute_{kind}_of({all})"},
    OperatorRow{Operator::Root, "volute_{kind}_root({all})"},
    OperatorRow{Operator::Times, "volute_{kind}_times({all})"},
    OperatorRow{.op = Operator::Re, .pattern = "volute_narrow({0}.x)", .wide = true},
    OperatorRow{.op = Operator::Im, .pattern = "volute_narrow({0}.y)", .wide = true},
    OperatorRow{Operator::Re, "{0}.x", Postfix, Postfix},
    OperatorRow{Operator::Im, "{0}.y", Postfix, Postfix},
    OperatorRow{Operator::PrepareTables, "{module}_{prepare}()"},
    OperatorRow{Operator::ThreadNumber, "threadIdx.x"},
    OperatorRow{Operator::FlatThreadNumber,
                "threadIdx.x + blockDim.x*(threadIdx.y + blockDim.y*threadIdx.z)", Sum},
    OperatorRow{Operator::BlockNumber, "blockIdx.x"},
    OperatorRow{Operator::SharedMemory, "({type} *)volute_shared", Prefix},
    OperatorRow{Operator::IsAligned, "(uintptr_t){0} % (2*sizeof *{0}) == 0", Comparison, Prefix},
    OperatorRow{Operator::Widen, "({type})volute_{stored}_array::widened({all})", Prefix},
    OperatorRow{Operator::Narrow, "volute_{kind}_array::narrowed({all})"},
    OperatorRow{.op = Operator::LoadPair,
                .pattern = "volute_load_elements<volute_{stored}_array>({all})",
                .converts = true},
    OperatorRow{.op = Operator::StorePair,
                .pattern = "volute_store_elements<volute_{stored}_array>({all})",
                .converts = true},
    OperatorRow{Operator::LoadPair, "volute_load_pair({all})"},
    OperatorRow{Operator::StorePair, "volute_store_pair({all})"},
    OperatorRow{Operator::Launch, "volute_launch({name}, {all})"},
    OperatorRow{Operator::RequireShared, "volute_require_shared({all})"},
    OperatorRow{Operator::CopyToDevice,
                "cudaMemcpy({0}, {1}, {2}*sizeof *{1}, cudaMemcpyHostToDevice)", Postfix, Any,
                Product},
    OperatorRow{Operator::CopyToHost,
                "cudaMemcpy({0}, {1}, {2}*sizeof *{1}, cudaMemcpyDeviceToHost)", Postfix, Any,
                Product},
};

/// The place of a kernel's first argument among the operands of its launch.
constexpr std::size_t first_kernel_argument = 4;

}  // namespace

std::string declaration_of(const ir::Expr& variable) {
  const auto [scalar, kind, unaliased] = variable->type;
  return fmt::format("{}{} {}{}{}", kind == ir::Type::Kind::ConstPointer ? "const " : "",
                     c_name_of(scalar), variable->type.is_pointer() ? "*" : "",
                     unaliased ? "__restrict__ " : "", variable->name);
}

std::string Printer::text_of(const ir::Expr& expr, int precedence) const {
  const auto shared = shared_names_.find(expr->name);
  std::string name = shared != shared_names_.end() ? shared->second : expr->name;
  if (expr->op == Operator::Variable || (expr->op == Operator::Literal && !name.empty()))
    return name;
  if (expr->op == Operator::Literal)
    return expr.is_integer() ? std::to_string(expr->integer)
                             : c_literal(expr->real, expr->type.scalar);

  std::vector<ir::Expr> operands = expr->operands;
  if (expr->op == Operator::Add && operands[1].is_integer() && operands[1]->integer < 0)
    return text_of(ir::operation(Operator::Subtract, expr->type, {operands[0], -operands[1]}),
                   precedence);
  if (expr->op == Operator::Launch &&
      operands.at(first_kernel_argument)->type.scalar == ScalarType::Bool) {
    name = fmt::format("{0} ? &{1}<true> : &{1}<false>", text_of(operands[first_kernel_argument]),
                       name);
    operands.erase(operands.begin() + first_kernel_argument);
  }
  // A variable may have the name that the user gave the function.
  if (name == module_.name) name.insert(0, "::");
  const OperatorRow& row = *std::ranges::find_if(operator_rows, [&](const OperatorRow& each) {
    return each.op == expr->op &&
           (!each.wide || operands[0]->type.scalar == ScalarType::WideComplex) &&
           (!each.converts || operands[0]->type.scalar != operands[1]->type.scalar);
  });
  std::vector<std::string> texts;
  fmt::dynamic_format_arg_store<fmt::format_context> fields;
  for (const ir::Expr& operand : operands)
    fields.push_back(texts.emplace_back(text_of(operand, texts.empty() ? row.first : row.others)));
  const auto add = [&](const char* field, std::string_view value) {
    fields.push_back(fmt::arg(field, std::string(value)));
  };
  add("all", fmt::format("{}", fmt::join(texts, ", ")));
  add("name", name);
  add("type", c_name_of(expr->type.scalar));
  add("kind", name_of(expr->type.scalar));
  add("stored", operands.empty() ? "" : name_of(operands.front()->type.scalar));
  add("module", module_.name);
  add("prepare", module_.entry_points.target.is_gpu() ? "prepare" : "init");
  const std::string text = fmt::vformat(row.pattern, fields);
  return row.precedence < precedence ? '(' + text + ')' : text;
}

}  // namespace volute
