// The statement tree: the last representation, and a complete one.
//
// A module holds all that a generated function consists of: its loops and addresses, its codelets,
// its threads and barriers, the filling of its tables, and its entry points. Everything is decided
// here. A back end only spells it, and interpret.hpp runs it.
//
// Errors are values. A procedure that can fail has the variable status(), which is 0 until a step
// fails, and each later step runs only while it is.
#pragma once

#include <map>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "codegen/ir/expr.hpp"
#include "codegen/simd/code.hpp"
#include "formula/error.hpp"

namespace volute::ir {

struct Statement;
using Statements = std::vector<Statement>;

/// A variable for the rest of the enclosing statements.
struct Let {
  Expr variable;
  Expr value;
  bool constant = true;
  friend bool operator==(const Let&, const Let&) = default;
};

/// The same for an array on the stack, or in the registers of a GPU's thread.
struct Array {
  Expr variable;
  Size length;
  friend bool operator==(const Array&, const Array&) = default;
};

enum class Pool {
  Heap,
  Kept,    ///< the heap, from which a module keeps a few buffers between its calls
  Device,  ///< the memory of a GPU
  Stream,  ///< the same, in the order of stream(), and kept between calls
};

/// Runs its body with so many elements of memory, or else sets the status.
struct Acquire {
  Expr variable;
  Pool pool;
  Expr length;
  Statements body;
  friend bool operator==(const Acquire&, const Acquire&) = default;
};

/// To an element, or to a variable that is not constant.
struct Store {
  Expr place;
  Expr value;
  /// Whether other threads may store there too.
  bool exclusive = false;
  friend bool operator==(const Store&, const Store&) = default;
};

/// The trips of a loop of the kind Threads are divided among a team, and end in a barrier. Its
/// counter is a variable that the team has declared.
struct For {
  Expr counter;
  Expr first;
  Expr last;
  Statements body;
  LoopKind kind = LoopKind::Serial;
  /// For the kind Unrolled: how many trips at a time.
  Size unrolled = 1;
  friend bool operator==(const For&, const For&) = default;
};

struct If {
  Expr condition;
  Statements body;
  friend bool operator==(const If&, const If&) = default;
};

/// Up to so many threads of a processor run the body, or one if the condition does not hold.
struct Team {
  Size threads;
  Expr condition;
  Statements body;
  friend bool operator==(const Team&, const Team&) = default;
};

/// The threads of a GPU's block wait for one another. It stands directly in a procedure's body.
struct Barrier {
  friend bool operator==(const Barrier&, const Barrier&) = default;
};

struct RunCodelet {
  Target target;
  BasicBlock block;
  /// What each pointer of the block's addresses is.
  std::map<int, Expr> pointers;
  /// The one to values that a compiler must not keep on the stack.
  std::optional<int> spills{};
  friend bool operator==(const RunCodelet&, const RunCodelet&) = default;
};

/// Runs the case of the module's best variant that the machine has.
struct Dispatch {
  std::vector<Statements> cases;
  friend bool operator==(const Dispatch&, const Dispatch&) = default;
};

/// A kernel returns a literal of the type Void.
struct Return {
  Expr value;
  friend bool operator==(const Return&, const Return&) = default;
};

struct Comment {
  std::string text;
  friend bool operator==(const Comment&, const Comment&) = default;
};

struct Statement {
  /// An expression is evaluated for its effect.
  std::variant<Expr, Let, Array, Acquire, Store, For, If, Team, Barrier, RunCodelet, Dispatch,
               Return, Comment>
      value;
  friend bool operator==(const Statement&, const Statement&) = default;
};

inline Statements& operator+=(Statements& statements, Statements more) {
  std::ranges::move(more, std::back_inserter(statements));
  return statements;
}
inline Statements operator+(Statements statements, Statements more) {
  return std::move(statements += std::move(more));
}

inline Expr status() { return variable("status", {ScalarType::Int}); }
inline Expr stream() { return variable("stream", pointer_to(ScalarType::Void)); }

/// An If, unless the condition is 1.
Statements when(const Expr& condition, Statements body);
inline Statements on_success(Statements body) { return when(equal(status(), 0), std::move(body)); }
/// Takes a step that gives a status, unless an earlier one has failed.
inline Statements attempt(const Expr& step) { return on_success({{Store{status(), step}}}); }
/// The body of a procedure that gives the status of these statements.
Statements with_status(Statements body);

/// Drops the variables that nothing uses, and gives the names of those that come from outside.
std::set<std::string> drop_unused(Statements& statements);

struct Procedure {
  enum class Role {
    Internal,
    EntryPoint,
    Kernel,  ///< A parameter of the type Bool comes first, and selects a version of its code.
    DeviceFunction,
    DeviceEntryPoint,
  };
  enum class Inlining { Usual, Never, OfItsCalls };

  std::string name;
  std::vector<Expr> parameters;
  Statements body;
  ScalarType result = ScalarType::Void;
  Role role = Role::Internal;
  /// The instructions that it may use, beyond those of any processor.
  const Isa* isa = nullptr;
  Inlining inlining = Inlining::Usual;
  /// For a kernel: the most threads of a block, and how many blocks its registers must leave room
  /// for.
  Size threads = 0;
  Size resident_blocks = 1;
  /// For the procedure of a routine, which uses nothing but its parameters: the formula, for
  /// people.
  std::string computes{};
};

/// An array that lives as long as the module. One without contents is filled at run time.
struct Global {
  Expr variable;
  Size length;
  std::vector<double> contents{};
  bool aligned = false;
  bool on_device = false;
  /// So many of its last elements are loaded, but not used.
  Size slack = 0;
};

/// A procedure as its callers see it.
struct Callee {
  std::string name;
  ScalarType result;
  /// Which of the parameters that were offered it has kept.
  std::vector<bool> takes;

  Expr operator()(const std::vector<Expr>& arguments) const;
};

/// Declarations for one target, each of which uses only those before it.
struct Section {
  Target target;
  /// What the names in it start with.
  std::string prefix;
  std::vector<std::variant<Global, Procedure>> declarations{};
  std::map<std::string, int> counts{};

  /// The prefix, the stem and a new number.
  std::string fresh_name(const std::string& stem);
  /// Adds an array with a fresh name, and gives its variable.
  Expr add(const std::string& stem, ScalarType type, Global global);
  /// Adds a procedure. Unless it is an entry point, it loses the parameters that it does not use.
  Callee add(Procedure procedure);
  /// The same with the procedure's name as a stem, unless the section has one like it already.
  Callee add_once(Procedure procedure);
};

struct Module {
  std::string name;
  /// In the order of all_isas(). If there are several, the first is scalar.
  std::vector<Section> variants;
  Section entry_points;
  /// What PrepareTables does: it calls this procedure of the entry points' section, if there is
  /// one, and then copies each second array to the first, on a GPU. The entry point NAME_init does
  /// the same.
  std::string fill{};
  std::vector<std::pair<Expr, Expr>> uploads{};
  /// How many buffers the pool Kept holds.
  Size kept_buffers = 0;
};

}  // namespace volute::ir
