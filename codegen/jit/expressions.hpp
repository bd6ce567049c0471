// The expressions of the statement tree, as operations.
//
// An address counts bytes. A double is the word that holds its bits, and a complex factor is its
// address among the locals: only the filling of tables has those, and services compute them.
#pragma once

#include <functional>

#include "codegen/jit/unit.hpp"

namespace volute::jit {

class Evaluator {
 public:
  /// Gives the value of a variable or of a call.
  using Named = std::function<Affine(const ir::Expr&)>;

  Evaluator(Builder& builder, Named named) : builder_(builder), named_(std::move(named)) {}

  Affine operator()(const ir::Expr& expr);
  void jump_unless(const ir::Expr& condition, int label);
  /// For an Element.
  Affine address_of(const ir::Expr& element);

  Affine load(const Affine& address, Size bytes = word_bytes);
  void store(const Affine& address, const Affine& value, Size bytes = word_bytes);
  Affine call(Service service, const std::vector<Affine>& arguments);

 private:
  Place place_of(const Affine& address);
  Affine binary(Opcode opcode, const Affine& a, const Affine& b);
  Affine choice(const ir::Expr& condition, const Affine& then, const Affine& otherwise);
  Affine complex_factor(const ir::Expr& expr);
  Affine part_of(const ir::Expr& factor, Size part);
  Affine converted(const ir::Expr& value, ScalarType type);

  Builder& builder_;
  Named named_;
};

}  // namespace volute::jit
