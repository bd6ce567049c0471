#pragma once

#include <string>
#include <vector>

#include "codegen/ir/expr.hpp"

namespace volute::ir {

/// The parameters of a procedure, with the arguments of its call.
struct Bindings {
  std::vector<Expr> parameters;
  std::vector<Expr> arguments;

  Expr add(const std::string& name, Type type, const Expr& argument) {
    arguments.push_back(argument);
    return parameters.emplace_back(variable(name, type));
  }
};

}  // namespace volute::ir
