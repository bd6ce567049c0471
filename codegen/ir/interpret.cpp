#include "codegen/ir/interpret.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <unordered_map>

#include "codegen/ir/lane_values.hpp"
#include "formula/overloaded.hpp"

namespace volute::ir {
namespace {

/// Who runs, and when. Outside any parallel region, that is 0.
struct Actor {
  std::int32_t region = 0;
  /// A share of a processor's team, or a block of a GPU.
  std::int32_t group = 0;
  /// Within a block: the barriers that it has passed, and the thread.
  std::int32_t phase = 0;
  std::int32_t thread = 0;

  [[nodiscard]] bool runs_beside(const Actor& other) const {
    return region != 0 && region == other.region &&
           (group != other.group || (phase == other.phase && thread != other.thread));
  }
};

struct Memory {
  explicit Memory(std::vector<double> contents)
      : cells(std::move(contents)), writers(cells.size()), readers(cells.size()) {}
  std::vector<double> cells;
  std::vector<Actor> writers;
  std::vector<Actor> readers;
};

/// An integer, a real or complex number, or a place in a memory.
struct Datum {
  Size integer = 0;
  std::complex<double> number{};
  std::shared_ptr<Memory> memory{};
};

Datum fresh(Size length) {
  return {.memory = std::make_shared<Memory>(
              std::vector(length, std::numeric_limits<double>::quiet_NaN()))};
}

using Variables = std::unordered_map<std::string, Datum>;

class Interpreter {
 public:
  Interpreter(const Module& module, std::size_t variant,
              const std::function<void(const Write&)>& observer)
      : module_(module), variant_(variant), observer_(observer) {
    const Overloaded declare{[&](const Procedure& each) { procedures_[each.name] = &each; },
                             [&](const Global& each) {
                               globals_[each.variable->name] =
                                   each.contents.empty()
                                       ? fresh(each.length)
                                       : Datum{.memory = std::make_shared<Memory>(each.contents)};
                             }};
    for (const Section* section : {&module.variants.at(variant), &module.entry_points}) {
      for (const auto& declaration : section->declarations) std::visit(declare, declaration);
    }
  }

  Datum call(const std::string& name, std::span<const Datum> arguments) {
    Variables own = bound(*procedures_.at(name), arguments);
    return run(procedures_.at(name)->body, own).value_or(Datum{});
  }

 private:
  static Variables bound(const Procedure& procedure, std::span<const Datum> arguments) {
    ensure(arguments.size() == procedure.parameters.size(),
           "a call has an argument for each parameter");
    Variables variables;
    for (std::size_t i = 0; i < arguments.size(); ++i)
      variables[procedure.parameters[i]->name] = arguments[i];
    return variables;
  }

  /// Gives what a Return has.
  std::optional<Datum> run(std::span<const Statement> statements, Variables& variables) {
    std::optional<Datum> result;
    const auto value = [&](const Expr& expr) { return evaluate(expr, variables); };
    const Overloaded execute{
        [&](const Expr& each) { value(each); },
        [&](const Let& each) { variables[each.variable->name] = value(each.value); },
        [&](const Array& each) { variables[each.variable->name] = fresh(each.length); },
        [&](const Acquire& each) {
          variables[each.variable->name] = fresh(value(each.length).integer);
          run(each.body, variables);
        },
        [&](const Store& each) {
          const Datum datum = value(each.value);
          if (each.place->op == Operator::Variable)
            return void(variables.at(each.place->name) = datum);
          ensure(each.place->operands[0]->type.kind == Type::Kind::Pointer,
                 "constants are not written");
          store(value(each.place->operands[0]), value(each.place->operands[1]).integer,
                is_floating(each.value->type.scalar) || each.value->op == Operator::Narrow ||
                        each.value->op == Operator::Element
                    ? datum.number.real()
                    : static_cast<double>(datum.integer));
        },
        [&](const For& each) {
          const bool divided = each.kind == LoopKind::Threads;
          const std::int32_t region = divided ? ++regions_ : 0;
          for (Size trip = value(each.first).integer, last = value(each.last).integer; trip < last;
               ++trip) {
            if (divided) actor_ = {region, static_cast<std::int32_t>(trip)};
            variables[each.counter->name] = {trip};
            run(each.body, variables);
          }
          if (divided) actor_ = {};
        },
        [&](const If& each) {
          result = value(each.condition).integer != 0 ? run(each.body, variables) : std::nullopt;
        },
        [&](const Team& each) { run(each.body, variables); },
        [&](const Barrier&) { ensure(false, "a barrier stands directly in a kernel"); },
        [&](const RunCodelet& each) { run(each, variables); },
        [&](const Dispatch& each) { run(each.cases.at(variant_), variables); },
        [&](const Return& each) { result = value(each.value); },
        [](const Comment&) {}};
    for (auto each = statements.begin(); each != statements.end() && !result; ++each)
      std::visit(execute, each->value);
    return result;
  }

  void run(const RunCodelet& codelet, Variables& variables) {
    std::map<int, Datum> pointers;
    for (const auto& [number, pointer] : codelet.pointers)
      pointers[number] = evaluate(pointer, variables);
    const std::vector<Instruction>& code = codelet.block.instructions;
    const Size width = codelet.target.lanes();
    std::vector<double> results(width * code.size());
    for (std::size_t node = 0; node < code.size(); ++node) {
      const Instruction& each = code[node];
      const auto [pointer, offset] = each.address;
      const auto operand = [&](int i, Size lane) {
        return results[width * each.operands.at(each.operands.at(i) == no_node ? 0 : i) + lane];
      };
      const auto [sources, is_new] = moves_lanes(each.op) ? lane_sources_.try_emplace(&each)
                                                          : std::pair(lane_sources_.end(), false);
      if (is_new) sources->second = lane_sources(each, codelet.block, codelet.target);
      const auto result = [&, pointer = pointer, offset = offset,
                           sources = sources](Size lane) -> double {
        const Size place =
            offset + (each.scattered
                          ? static_cast<Size>(codelet.block.constants[each.immediate][lane])
                          : lane);
        if (each.op != Op::Constant && !accesses_memory(each.op) && !moves_lanes(each.op))
          return arithmetic_result(each, codelet.target.precision, lane, operand);
        switch (each.op) {
          case Op::Constant:
            return codelet.block
                .constants[each.immediate][lane % codelet.block.constants[each.immediate].size()];
          case Op::Load: return load(pointers.at(pointer), place);
          case Op::Broadcast: return load(pointers.at(pointer), offset);
          case Op::LoadDuplicated:
            return load(pointers.at(pointer), offset + lane),
                   load(pointers.at(pointer), offset + lane / 2 * 2);
          case Op::Prefetch: return 0;
          case Op::Store:
            return store(pointers.at(pointer), place, element_for(operand(0, lane), each.stored)),
                   0;
          default: return operand(sources->second[lane].first, sources->second[lane].second);
        }
      };
      for (Size lane = 0; lane < each.lanes; ++lane)
        results[width * node + lane] = element_for(result(lane), codelet.target.precision);
    }
  }

  /// The threads of a block take turns from one barrier to the next.
  void launch(const Procedure& kernel, std::span<const Datum> operands) {
    const Size blocks = operands[0].integer, threads = operands[1].integer;
    ensure(threads <= kernel.threads, "a block keeps to its kernel's bound");
    for (actor_ = {++regions_}; actor_.group < blocks; ++actor_.group) {
      shared_ = fresh(operands[2].integer / bytes_of(module_.entry_points.target.precision));
      std::vector<Variables> all(threads, bound(kernel, operands.subspan(4)));
      take_turns(kernel.body, all);
    }
    actor_ = {};
  }

  /// A branch with a barrier or a return is one that all threads take or none. Gives whether they
  /// have returned.
  bool take_turns(std::span<const Statement> rest, std::vector<Variables>& threads) {
    const auto is_for_all = [](const Statement& each) {
      return std::holds_alternative<Barrier>(each.value) ||
             std::holds_alternative<Return>(each.value);
    };
    while (!rest.empty()) {
      const auto stop = std::ranges::find_if(rest, [&](const Statement& each) {
        const auto* branch = std::get_if<If>(&each.value);
        return branch != nullptr ? std::ranges::any_of(branch->body, is_for_all) : is_for_all(each);
      });
      for (actor_.thread = 0; actor_.thread < count_of(threads); ++actor_.thread)
        run({rest.begin(), stop}, threads[actor_.thread]);
      if (stop == rest.end()) break;
      if (std::holds_alternative<Return>(stop->value)) return true;
      if (const auto* branch = std::get_if<If>(&stop->value); branch == nullptr) {
        ++actor_.phase;
      } else if (evaluate(branch->condition, threads.front()).integer != 0 &&
                 take_turns(branch->body, threads)) {
        return true;
      }
      rest = {stop + 1, rest.end()};
    }
    return false;
  }

  Datum evaluate(const Expr& expr, Variables& variables) {
    if (expr->op == Operator::Literal) return {expr->integer, expr->real};
    if (expr->op == Operator::Variable)
      return variables.contains(expr->name) ? variables.at(expr->name) : globals_.at(expr->name);
    std::vector<Datum> operands;
    operands.reserve(expr->operands.size());
    for (const Expr& operand : expr->operands) operands.push_back(evaluate(operand, variables));
    Datum result = apply(expr, operands);
    if (expr->op == Operator::Advance) variables.at(expr->operands[0]->name) = result;
    const Type type = expr->type;
    if (type == Type{ScalarType::Unsigned} ||
        (type == Type{ScalarType::Int} && expr->op == Operator::Cast))
      result.integer = type.scalar == ScalarType::Int
                           ? static_cast<std::int32_t>(result.integer)
                           : Size{static_cast<std::uint32_t>(result.integer)};
    ensure(type != Type{ScalarType::Int} ||
               result.integer == static_cast<std::int32_t>(result.integer),
           "an int does not overflow");
    return result;
  }

  Datum apply(const Expr& expr, const std::vector<Datum>& x) {
    const Size a = x.empty() ? 0 : x[0].integer, b = x.size() < 2 ? 0 : x[1].integer;
    const auto truth = [](bool holds) { return Datum{holds ? 1 : 0}; };
    switch (expr->op) {
      case Operator::Call: return call(expr->name, x);
      case Operator::Element: {
        const double cell = load(x[0], b);
        return {is_floating(expr->type.scalar) || std::isnan(cell) ? 0 : static_cast<Size>(cell),
                cell};
      }
      case Operator::Advance:
      case Operator::Add: return {a + b, {}, x[0].memory};
      case Operator::Subtract: return {a - b};
      case Operator::Multiply: return {a * b};
      case Operator::Divide: return {a / b};
      case Operator::Remainder: return {a % b};
      case Operator::Negate: return {-a, -x[0].number};
      case Operator::Less:
        return truth(expr->operands[0]->type.scalar == ScalarType::Count
                         ? static_cast<std::uint64_t>(a) < static_cast<std::uint64_t>(b)
                         : a < b);
      case Operator::Equal: return truth(a == b);
      case Operator::And: return truth(a != 0 && b != 0);
      case Operator::Or: return truth(a != 0 || b != 0);
      case Operator::Not: return truth(a == 0 && !x[0].memory);
      case Operator::Select: return x[a != 0 ? 1 : 2];
      // As far as it can move an address, so that too little room shows.
      case Operator::Align: return {a + b / bytes_of(expr->type.scalar), {}, x[0].memory};
      case Operator::PowerModulo: return {power_mod(a, b, x[2].integer)};
      case Operator::MakeComplex: return {0, {x[0].number.real(), x[1].number.real()}};
      case Operator::Root:
        return {0, static_cast<std::complex<double>>(root_of_unity(b, modulo(a, b)))};
      case Operator::Times: return {0, x[0].number * x[1].number};
      case Operator::Re: return {0, x[0].number.real()};
      case Operator::Im: return {0, x[0].number.imag()};
      case Operator::Widen: return {0, widened(x[0].number.real(), expr->operands[0]->type.scalar)};
      case Operator::Narrow: return {0, narrowed(x[0].number.real(), expr->type.scalar)};
      case Operator::ThreadNumber:
      case Operator::FlatThreadNumber: return {actor_.thread};
      case Operator::BlockNumber: return {actor_.group};
      case Operator::SharedMemory: return shared_;
      case Operator::IsAligned: return truth(a % 2 == 0);
      case Operator::Literal:
      case Operator::Variable:
      case Operator::Unhoisted:
      case Operator::Cast: return x[0];
      case Operator::RequireShared: break;
      case Operator::PrepareTables: prepare_tables(); break;
      case Operator::Launch: launch(*procedures_.at(expr->name), x); break;
      case Operator::LoadPair:
      case Operator::StorePair:
        ensure(x[3].integer == 0 || a % 2 == 0, "a pair that moves at once is aligned");
        for (Size i = 0; i < 2; ++i)
          expr->op == Operator::LoadPair
              ? store(x[1 + i], 0, widened(load(x[0], i), expr->operands[0]->type.scalar))
              : store(x[0], i, narrowed(load(x[1 + i], 0), expr->operands[0]->type.scalar));
        break;
      case Operator::CopyToDevice:
      case Operator::CopyToHost:
        for (Size i = 0; i < x[2].integer; ++i) store(x[0], i, load(x[1], i));
    }
    return {};
  }

  void prepare_tables() {
    if (std::exchange(prepared_, true)) return;
    // Other threads wait meanwhile.
    const Actor caller = std::exchange(actor_, {});
    call(module_.fill, {});
    for (const auto& [to, from] : module_.uploads)
      globals_.at(to->name).memory->cells = globals_.at(from->name).memory->cells;
    actor_ = caller;
  }

  /// Gives the place in the memory.
  [[nodiscard]] Size checked(const Datum& pointer, Size offset) const {
    const Size place = pointer.integer + offset;
    ensure(pointer.memory && place >= 0 && place < count_of(pointer.memory->cells),
           "an access stays inside its array");
    ensure(!pointer.memory->writers[place].runs_beside(actor_),
           "no thread reaches what another writes");
    return place;
  }

  double load(const Datum& pointer, Size offset) {
    const Size place = checked(pointer, offset);
    if (Actor& reader = pointer.memory->readers[place]; !reader.runs_beside(actor_))
      reader = actor_;
    return pointer.memory->cells[place];
  }

  void store(const Datum& pointer, Size offset, double value) {
    const Size place = checked(pointer, offset);
    ensure(!pointer.memory->readers[place].runs_beside(actor_),
           "no thread writes what another reads");
    pointer.memory->writers[place] = actor_;
    pointer.memory->cells[place] = value;
    if (observer_ && actor_.region != 0)
      observer_({actor_.region, actor_.group, pointer.memory->cells.data(), place});
  }

  const Module& module_;
  std::size_t variant_;
  const std::function<void(const Write&)>& observer_;
  std::map<std::string, const Procedure*> procedures_;
  Variables globals_;
  std::unordered_map<const Instruction*, std::vector<std::pair<int, Size>>> lane_sources_;
  bool prepared_ = false;
  std::int32_t regions_ = 0;
  Actor actor_;
  Datum shared_;
};

}  // namespace

Size interpret(const Module& module, const std::string& entry_point,
               const std::vector<Input>& arguments, std::size_t variant,
               const std::function<void(const Write&)>& observer) {
  std::map<std::vector<double>*, std::shared_ptr<Memory>> memories;
  const Overloaded datum_of{
      [](Size integer) { return Datum{integer}; },
      [&](std::vector<double>* array) {
        return Datum{
            .memory = memories.try_emplace(array, std::make_shared<Memory>(*array)).first->second};
      }};
  std::vector<Datum> data;
  data.reserve(arguments.size());
  for (const Input& argument : arguments) data.push_back(std::visit(datum_of, argument));
  const Size result = Interpreter(module, variant, observer).call(entry_point, data).integer;
  for (auto& [array, memory] : memories) *array = std::move(memory->cells);
  return result;
}

}  // namespace volute::ir
