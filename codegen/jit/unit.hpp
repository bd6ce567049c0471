// What the procedures of a module become, and the memory that they share.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "codegen/ir/statement.hpp"
#include "codegen/jit/builder.hpp"
#include "codegen/jit/selection.hpp"

namespace volute::jit {

class Unit {
 public:
  Unit(const ir::Module& module, std::size_t variant, const Convention& convention,
       Selection::Select select, std::function<void()> checkpoint);

  const std::size_t variant;
  const Convention& convention;
  const Selection::Select select;
  const std::function<void()> checkpoint;

  /// Each calls only those before it.
  std::vector<Procedure> procedures;
  /// All but the code.
  Image image;

  [[nodiscard]] const ir::Procedure& source_of(const std::string& name) const {
    return *sources_.at(name);
  }
  /// Whether a procedure is better a part of its caller: it has only one.
  [[nodiscard]] bool is_called_once(const std::string& name) const;
  /// Its place among the procedures. It is lowered when it is first asked for.
  int number_of(const std::string& name);

  [[nodiscard]] const Affine& address_of(const std::string& global) const {
    return globals_.at(global);
  }
  /// Adds constants, unless the same are there already.
  Affine address_of(const std::vector<std::byte>& constants);

 private:
  void declare(const ir::Global& global);
  void count_calls(const ir::Expr& expr);
  void count_calls(const ir::Statements& statements);
  /// The offset at which the next constants start.
  Size align_constants();

  std::map<std::string, const ir::Procedure*> sources_;
  std::map<std::string, int> calls_;
  std::map<std::string, int> numbers_;
  std::map<std::string, Affine> globals_;
  std::map<std::vector<std::byte>, Size> pools_;
};

}  // namespace volute::jit
