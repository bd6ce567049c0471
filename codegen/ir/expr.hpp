// The typed expressions of the statement tree: addresses, counts, conditions and the factors that
// fill tables. The arithmetic of a transform itself is in its codelets.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formula/number/types.hpp"

namespace volute::ir {

struct Type {
  enum class Kind { Value, Pointer, ConstPointer };

  ScalarType scalar = ScalarType::Void;
  Kind kind = Kind::Value;
  /// Whether nothing else reaches what a pointer does.
  bool unaliased = false;

  [[nodiscard]] bool is_pointer() const { return kind != Kind::Value; }
  friend bool operator==(const Type&, const Type&) = default;
};

constexpr Type pointer_to(ScalarType scalar, bool written = true) {
  return {scalar, written ? Type::Kind::Pointer : Type::Kind::ConstPointer};
}

enum class Operator {
  Literal,
  Variable,
  Call,     ///< of the procedure with the node's name
  Element,  ///< a[b]
  // As in C.
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  Negate,
  Less,
  Equal,
  And,
  Or,
  Not,
  Select,
  Cast,
  // What each back end supplies.
  Align,        ///< the first address from a on that is a multiple of b bytes away from c
  Unhoisted,    ///< a, from which nothing may be computed before the current trip of a loop
  Advance,      ///< adds b to the pointer variable a, which keeps a register of its own
  PowerModulo,  ///< a^b mod c
  MakeComplex,  ///< a + bi, and in a wide type plus c + di
  Root,         ///< exp(2πi·a/b); for a table, by way of c, which lists the roots of an octant
  Times,        ///< the complex product
  Re,
  Im,
  PrepareTables,  ///< fills the module's tables unless that is done, and gives a status
  // On a GPU.
  ThreadNumber,      ///< in a block of one dimension
  FlatThreadNumber,  ///< in any block
  BlockNumber,
  SharedMemory,
  IsAligned,  ///< whether a pair can be moved at once at the address a
  /// An element of an array as a real, and the reverse. They convert as the accesses of a codelet
  /// do, but a float of 16 bits keeps its value.
  Widen,
  Narrow,
  LoadPair,   ///< from a to b and c, at once if d; it widens them
  StorePair,  ///< the reverse
  /// Starts the kernel with the node's name, and gives a status. Its operands are the blocks, their
  /// threads, their bytes of shared memory, the stream, and then the kernel's arguments.
  Launch,
  RequireShared,  ///< gives a status, which is 0 if a block can have a bytes of shared memory
  CopyToDevice,   ///< to a from b, c elements; it gives a status
  CopyToHost,
};

/// Immutable, and cheap to copy. The functions that make one fold what is constant.
class Expr {
 public:
  struct Node {
    Operator op;
    Type type;
    std::vector<Expr> operands{};
    /// That of a variable or a procedure, or what a literal is called.
    std::string name{};
    Size integer = 0;
    double real = 0;

    friend bool operator==(const Node&, const Node&) = default;
  };

  Expr(Size integer = 0);  // NOLINT(google-explicit-constructor)
  explicit Expr(Node node) : node_(std::make_shared<const Node>(std::move(node))) {}

  const Node* operator->() const { return node_.get(); }
  const Node& operator*() const { return *node_; }
  [[nodiscard]] bool is_integer() const;
  [[nodiscard]] bool is(Size integer) const { return is_integer() && node_->integer == integer; }
  Expr operator[](const Expr& index) const;

  /// Whether they are the same expression. equal() compares their values.
  friend bool operator==(const Expr& a, const Expr& b);

 private:
  std::shared_ptr<const Node> node_;
};

Expr variable(std::string name, Type type);
Expr literal(double value, ScalarType type);
Expr operation(Operator op, Type type, std::vector<Expr> operands = {}, std::string name = {});

/// A pointer plus an integer is a pointer.
Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator-(const Expr& a);
Expr operator*(const Expr& a, const Expr& b);
Expr operator/(const Expr& a, const Expr& b);
Expr operator%(const Expr& a, const Expr& b);
Expr less(const Expr& a, const Expr& b);
Expr equal(const Expr& a, const Expr& b);
Expr both(const Expr& a, const Expr& b);
Expr either(const Expr& a, const Expr& b);
Expr select(const Expr& condition, const Expr& then, const Expr& otherwise);
Expr cast(const Expr& a, ScalarType type);

}  // namespace volute::ir
