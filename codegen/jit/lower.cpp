#include "codegen/jit/lower.hpp"

#include <algorithm>
#include <utility>

#include "codegen/jit/codelet.hpp"
#include "formula/overloaded.hpp"

namespace volute::jit {
namespace {

/// Whether the statements run one codelet, in any number of loops, and only define variables
/// besides.
bool is_codelet_alone(const ir::Statements& statements) {
  const auto is_let = [](const ir::Statement& each) {
    return std::holds_alternative<ir::Let>(each.value);
  };
  if (statements.empty() || !std::all_of(statements.begin(), statements.end() - 1, is_let))
    return false;
  const auto* loop = std::get_if<ir::For>(&statements.back().value);
  return loop != nullptr ? is_codelet_alone(loop->body)
                         : std::holds_alternative<ir::RunCodelet>(statements.back().value);
}

class Lowering {
 public:
  Lowering(std::string name, Unit& unit)
      : unit_(unit),
        builder_(std::move(name), unit.convention),
        evaluate_(builder_, [this](const ir::Expr& expr) {
          return expr->op == ir::Operator::Call ? call(expr) : read(expr->name);
        }) {}

  Procedure lower(const ir::Procedure& source) {
    flattens_ = source.inlining == ir::Procedure::Inlining::OfItsCalls;
    builder_.procedure().is_public = source.role == ir::Procedure::Role::EntryPoint;
    return builder_.finish(run(source, builder_.enter(source.parameters.size())));
  }

 private:
  struct Variable {
    enum class Kind {
      Constant,
      InRegister,  ///< the form is that register
      InMemory,    ///< the form is its address
    };

    std::string name;
    Affine form;
    Kind kind = Kind::Constant;
  };

  /// Nothing for a global.
  const Variable* find(const std::string& name) {
    const auto found = std::find_if(variables_.rbegin(), variables_.rend(),
                                    [&](const Variable& each) { return each.name == name; });
    return found != variables_.rend() ? &*found : nullptr;
  }

  Affine read(const std::string& name) {
    const Variable* variable = find(name);
    if (variable == nullptr) return unit_.address_of(name);
    if (variable->kind == Variable::Kind::Constant) return variable->form;
    if (variable->kind == Variable::Kind::InMemory) return evaluate_.load(variable->form);
    return copy_of({variable->form.terms.begin()->first});
  }

  void write(const std::string& name, const Affine& value) {
    const Variable& variable = *find(name);
    if (variable.kind == Variable::Kind::InMemory) return evaluate_.store(variable.form, value);
    builder_.emit({Opcode::Move, variable.form.terms.begin()->first, {builder_.operand(value)}});
  }

  Affine copy_of(const Operand& value) {
    return Affine::of(builder_.define({Opcode::Move, no_register, {value}}));
  }

  /// Runs the body of a procedure here, and gives its result.
  Affine run(const ir::Procedure& source, const std::vector<Affine>& arguments) {
    const std::vector<Variable> callers = std::exchange(variables_, {});
    for (std::size_t i = 0; i < arguments.size(); ++i)
      variables_.push_back({source.parameters[i]->name, arguments[i]});
    run(source.body);
    variables_ = callers;
    return std::exchange(result_, {});
  }

  Affine call(const ir::Expr& expr) {
    std::vector<Affine> arguments;
    for (const ir::Expr& operand : expr->operands)
      arguments.push_back(builder_.settled(evaluate_(operand)));
    if (!flattens_ && !unit_.is_called_once(expr->name)) {
      const int number = unit_.number_of(expr->name);
      int& widest = builder_.procedure().vector_bytes;
      if (const Procedure& callee = unit_.procedures[number]; !callee.is_public)
        widest = std::max(widest, callee.vector_bytes);
      return builder_.call(Opcode::Call, number, arguments);
    }
    std::vector<std::string>& names = builder_.procedure().names;
    const int callers_name = std::exchange(name_, static_cast<int>(names.size()));
    names.push_back(expr->name);
    builder_.emit({.opcode = Opcode::Mark, .number = name_});
    Affine result = run(unit_.source_of(expr->name), arguments);
    builder_.emit({.opcode = Opcode::Mark, .number = name_ = callers_name});
    return result;
  }

  void run(const ir::Statements& statements) {
    const Overloaded lower{
        [&](const ir::Expr& each) { evaluate_(each); },
        [&](const ir::Let& each) {
          const Affine value = evaluate_(each.value);
          variables_.push_back(each.constant
                                   ? Variable{each.variable->name, builder_.settled(value)}
                                   : Variable{each.variable->name, copy_of(builder_.operand(value)),
                                              Variable::Kind::InRegister});
        },
        [&](const ir::Array& each) {
          variables_.push_back(
              {each.variable->name, new_local(each.length * size_of(each.variable->type.scalar))});
        },
        [&](const ir::Store& each) {
          const Affine value = evaluate_(ir::cast(each.value, each.place->type.scalar));
          if (each.place->op == ir::Operator::Variable) return write(each.place->name, value);
          evaluate_.store(evaluate_.address_of(each.place), value,
                          size_of(each.place->type.scalar));
        },
        [&](const ir::If& each) {
          const int end = builder_.new_label();
          evaluate_.jump_unless(each.condition, end);
          run(each.body);
          builder_.emit({.opcode = Opcode::Label, .number = end});
        },
        // The caller runs what stands between the loops that the team divides.
        [&](const ir::Team& each) {
          threads_ = each.condition.is(1) ? ir::Expr(each.threads)
                                          : ir::select(each.condition, each.threads, 1);
          run(each.body);
        },
        [&](const ir::For& each) { each.kind == LoopKind::Threads ? divide(each) : repeat(each); },
        [&](const ir::Acquire& each) { acquire(each); },
        [&](const ir::RunCodelet& each) {
          lower_codelet(each, own_depth_.value_or(builder_.depth()), builder_, evaluate_, unit_);
        },
        [&](const ir::Dispatch& each) { run(each.cases.at(unit_.variant)); },
        [&](const ir::Return& each) { result_ = evaluate_(each.value); },
        [](const ir::Barrier&) { ensure(false, "only a kernel has barriers"); },
        [](const ir::Comment&) {}};
    const std::size_t outer = variables_.size();
    for (const ir::Statement& statement : statements) std::visit(lower, statement.value);
    variables_.resize(outer);
  }

  Affine new_local(Size bytes) {
    return Affine::of(region::locals, builder_.procedure().add_local(bytes));
  }

  void run_with(const ir::Expr& variable, const Affine& value, const ir::Statements& body) {
    variables_.push_back({variable->name, value});
    run(body);
    variables_.pop_back();
  }

  void repeat(const ir::For& loop) {
    const Affine first = evaluate_(loop.first), last = evaluate_(loop.last);
    if (last == first + Affine{1}) return run_with(loop.counter, first, loop.body);
    const std::optional<int> outer = own_depth_;
    if (!outer && is_codelet_alone(loop.body)) own_depth_ = builder_.depth();
    run_with(loop.counter, builder_.open_loop(first, last), loop.body);
    builder_.close_loop();
    own_depth_ = outer;
  }

  /// The body gets the variables that it uses through an array of words, which all threads share.
  void divide(const ir::For& loop) {
    ensure(loop.first.is(0), "shares are numbered from 0");
    ir::Statements body = loop.body;
    std::set<std::string> captured = ir::drop_unused(body);
    std::erase_if(captured, [&](const std::string& name) {
      return name == loop.counter->name || find(name) == nullptr;
    });
    const Affine captures = new_local(count_of(captured) * word_bytes);

    Lowering share(builder_.procedure().names.front() + "_share", unit_);
    const std::vector<Affine> arguments = share.builder_.enter(2);
    std::vector<std::pair<std::string, Affine>> changing;
    Affine offset;
    for (const std::string& name : captured) {
      evaluate_.store(captures + offset, read(name));
      const bool changes = find(name)->kind != Variable::Kind::Constant;
      if (changes) changing.emplace_back(name, captures + offset);
      share.variables_.push_back(
          changes ? Variable{name, arguments[0] + offset, Variable::Kind::InMemory}
                  : Variable{name, share.evaluate_.load(arguments[0] + offset)});
      offset.constant += word_bytes;
    }
    share.run_with(loop.counter, arguments[1], body);
    unit_.procedures.push_back(share.builder_.finish({}));
    unit_.procedures.back().is_public = true;

    const Affine procedure = Affine::of(region::procedure, count_of(unit_.procedures) - 1);
    evaluate_.call(Service::RunShares,
                   {evaluate_(threads_), evaluate_(loop.last), procedure, captures});
    for (const auto& [name, address] : changing) write(name, evaluate_.load(address));
  }

  void acquire(const ir::Acquire& block) {
    const bool kept = block.pool == ir::Pool::Kept;
    const auto with_pool = [&](const Affine& last) {
      return kept ? std::vector{Affine::of(region::zeroed), last} : std::vector{last};
    };
    const Affine bytes = evaluate_(block.length) * size_of(block.variable->type.scalar),
                 memory =
                     evaluate_.call(kept ? Service::Take : Service::Allocate, with_pool(bytes));
    const int end = builder_.new_label();
    write(ir::status()->name, {1});
    builder_.jump_if(Condition::Equal, memory, {0}, end);
    write(ir::status()->name, {0});
    run_with(block.variable, memory, block.body);
    evaluate_.call(kept ? Service::Keep : Service::Release, with_pool(memory));
    builder_.emit({.opcode = Opcode::Label, .number = end});
  }

  Unit& unit_;
  Builder builder_;
  Evaluator evaluate_;
  /// Those of the source procedure that is being run, the innermost last.
  std::vector<Variable> variables_;
  /// That of its Return, which can only be its last statement.
  Affine result_;
  int name_ = 0;
  bool flattens_ = false;
  /// How many the enclosing team has.
  ir::Expr threads_ = 1;
  /// The depth outside the loops that hold a codelet alone.
  std::optional<int> own_depth_;
};

}  // namespace

Procedure lower(const ir::Procedure& source, Unit& unit) {
  return Lowering(source.name, unit).lower(source);
}

}  // namespace volute::jit
