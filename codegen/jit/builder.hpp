// Builds the operations of a procedure, with its integers as affine forms.
//
// Adding and scaling a form emits nothing. Only when its value is needed is it split by loops: what
// a loop does not change is computed before that loop, and a multiple of the loop's counter becomes
// a register that is advanced on each trip. So an address in a codelet costs one addition a trip.
#pragma once

#include <compare>
#include <map>
#include <optional>

#include "codegen/jit/operations.hpp"

namespace volute::jit {

/// A constant plus multiples of registers that keep their values, and of the starts of regions.
struct Affine {
  Size constant = 0;
  std::map<Register, Size> terms{};

  static Affine of(Register reg, Size offset = 0) { return {offset, {{reg, 1}}}; }
  [[nodiscard]] bool is_constant() const { return terms.empty(); }

  friend Affine operator+(Affine a, const Affine& b);
  friend Affine operator*(Affine a, Size factor);
  friend auto operator<=>(const Affine&, const Affine&) = default;
};

class Builder {
 public:
  Builder(std::string name, const Convention& convention);

  Procedure& procedure() { return procedure_; }
  Procedure finish(const Affine& result);

  /// The procedure's arguments. This comes first.
  std::vector<Affine> enter(std::size_t count);
  Affine call(Opcode opcode, int number, const std::vector<Affine>& arguments);

  void emit(Operation operation) { emit_at(depth(), std::move(operation)); }
  /// Emits before the open loop of this depth plus one, or here if there is none.
  void emit_at(int depth, Operation operation);
  /// Emits into a new register.
  Register define(Operation operation) { return define_at(depth(), std::move(operation)); }

  Register in_register(const Affine& form) { return compute(form, depth()); }
  Operand operand(const Affine& form);
  /// The same value, with all that changes inside the innermost loop computed here.
  Affine settled(const Affine& form);
  Place place_of(const Affine& address) { return place_at(depth(), address); }
  Place place_at(int depth, const Affine& address);

  int new_label() { return procedure_.labels++; }
  void jump_if(Condition condition, const Affine& a, const Affine& b, int label);

  /// Gives the counter.
  Affine open_loop(const Affine& first, const Affine& last);
  void close_loop();

  /// How many loops are open, and the innermost of them that changes a form; 0 for none.
  [[nodiscard]] int depth() const { return static_cast<int>(levels_.size()) - 1; }
  [[nodiscard]] int depth_of(const Affine& form) const;

 private:
  /// The procedure itself, or an open loop.
  struct Level {
    std::vector<Operation> operations{};
    Register counter = no_register;
    Affine first{};
    Affine last{};
    /// Forms that are in a register throughout the body, and what advances them.
    std::map<Affine, Register> running{};
    std::vector<Operation> advances{};
    bool has_loops = false;
  };

  Register new_register(int depth);
  Register define_at(int depth, Operation operation);
  /// The terms that change from one trip to the next in another way than with the counter.
  [[nodiscard]] Affine local_part(const Affine& form, int depth) const;
  Register compute(const Affine& form, int depth);
  /// For a form with no local part.
  Register running(const Affine& form, int depth);

  const Convention& convention_;
  Procedure procedure_;
  std::vector<Level> levels_{1};
  /// For each register, the depth at which it is defined.
  std::vector<int> depths_;
};

}  // namespace volute::jit
