// The functions that a processor's header declares. docs/generated-code.md lists what they promise.
#include <fmt/format.h>

#include <algorithm>

#include "codegen/ir/build.hpp"

namespace volute::ir {
namespace {

using Role = Procedure::Role;

Expr offset_variable(const std::string& name) { return variable(name, {ScalarType::Offset}); }

/// What the entry points call in a variant.
struct Services {
  Callee transform;
  /// Each gives a status.
  std::vector<Callee> fills{};
  /// It takes the arrays, the first transform and the one after the last, the strides and distances
  /// of NAME_many, and the scratch.
  std::optional<Callee> range{};
};

class EntryBuilder {
 public:
  explicit EntryBuilder(const Function& function)
      : function_(function),
        code_(function.code()),
        arrays_(arrays_of(code_)),
        module_{function.name, {}, {code_.target, function.name}} {}

  Module build() {
    for (const Variant& variant : function_.variants) add_variant(variant);
    const auto transform = [&](const Services& each) -> Statements {
      return {{each.transform(arrays_ + std::vector<Expr>{0, 0, work()})}};
    };
    const std::vector<Expr> with_work = arrays_ + std::vector{work()};
    const Statements call =
        dispatches()
            ? Statements{{entries().add({function_.name + "_work", with_work, in_best(transform),
                                         ScalarType::Void, Role::EntryPoint})(with_work)}}
            : in_best(transform);
    if (function_.computes_tables()) add_fill();
    if (function_.is_part) return std::move(module_);
    Procedure main{function_.name, arrays_, with_tables_and_scratch(call), ScalarType::Int,
                   Role::EntryPoint};
    if (is_shorter_than_a_few_calls()) {
      main.isa = code_.target.isa;
      main.inlining = Procedure::Inlining::OfItsCalls;
    }
    entries().add(std::move(main));
    if (function_.has_many()) add_many();
    return std::move(module_);
  }

 private:
  [[nodiscard]] bool dispatches() const { return function_.variants.size() > 1; }
  Section& entries() { return module_.entry_points; }

  [[nodiscard]] bool is_shorter_than_a_few_calls() const {
    constexpr Size most_instructions = 150;
    Size instructions = 0;
    for (const Routine& routine : code_.routines)
      instructions += routine.executions() * count_of(routine.body.instructions);
    return !dispatches() && function_.scratch() == Scratch::None &&
           instructions <= most_instructions;
  }

  void add_variant(const Variant& variant) {
    const Target& target = variant.code.target;
    Section& section = module_.variants.emplace_back(
        Section{target, dispatches() ? fmt::format("{}_{}", function_.name, target.isa->name)
                                     : function_.name});
    std::vector<Callee> fills;
    Statements diagonals;
    const auto add = [&](const Code& code, const std::string& name, Role role) {
      const Tables tables = add_tables(code, section);
      if (!code.computed.empty()) diagonals = place_scratch(code) + compute_diagonals(code, tables);
      if (tables.fill) fills.push_back(*tables.fill);
      return add_transform(code, tables, name, role, section);
    };
    Services& services = services_.emplace_back(Services{add(
        variant.code, section.prefix + "_work", dispatches() ? Role::Internal : Role::EntryPoint)});
    if (function_.has_many()) {
      Statements body = std::move(diagonals) + Statements{{Let{next_, first_, false}}};
      for (const std::optional<Code>& tile : variant.many)
        body += in_tiles(
            tile ? *tile : variant.code,
            tile ? add(*tile, section.fresh_name("tile"), Role::Internal) : services.transform);
      services.range =
          section.add({.name = section.prefix + "_range",
                       .parameters = range_arguments(first_, last_) + std::vector{work()},
                       .body = std::move(body),
                       .isa = target.isa});
    }
    services.fills = std::move(fills);
  }

  /// If the code serves the spacings of the call, it takes as many of the transforms that are left
  /// as make whole batches of its own.
  [[nodiscard]] Statements in_tiles(const Code& code, const Callee& tile) const {
    const Size count = code.input().transforms();
    const bool strided = code.input().open == OpenSpacing::Stride;
    const Expr n = offset_variable("n");
    Expr serves = 1;
    std::vector<Expr> arguments = arrays_, open;
    auto array = arguments.begin();
    for (const BufferId side : {Program::input, Program::output}) {
      const ArrayMap& map = code.program.buffers[side].map.value();
      const Expr &stride = spacings_[2 * static_cast<std::size_t>(side)],
                 &distance = spacings_[2 * side + 1];
      if (!strided || count > 1) serves = both(serves, equal(strided ? distance : stride, 1));
      for (const auto end = array + map.arrays(); array != end; ++array)
        *array = *array + map.value_length() * distance * (next_ + count * n);
      open.push_back(map.value_length() * (strided ? stride : distance));
    }
    Statements body{
        {For{n, 0, (last_ - next_) / count, {{tile(arguments + open + std::vector{work()})}}}}};
    if (!serves.is(1)) body.push_back({Store{next_, last_ - (last_ - next_) % count}});
    return when(serves, std::move(body));
  }

  [[nodiscard]] std::vector<Expr> range_arguments(const Expr& first, const Expr& last) const {
    return arrays_ + std::vector{first, last} + spacings_;
  }

  /// The statements for the best variant that the machine has.
  [[nodiscard]] Statements in_best(
      const std::function<Statements(const Services&)>& statements) const {
    Dispatch dispatch;
    for (const Services& each : services_) dispatch.cases.push_back(statements(each));
    return dispatches() ? Statements{{std::move(dispatch)}} : dispatch.cases.front();
  }

  void add_fill() {
    const Statements body = in_best([](const Services& services) {
      Statements steps;
      for (const Callee& fill : services.fills) steps += attempt(fill({}));
      return steps;
    });
    module_.fill =
        entries().add({function_.name + "_fill_all", {}, with_status(body), ScalarType::Int}).name;
  }

  /// The body of a procedure that runs these statements with filled tables, and with work() as
  /// scratch.
  Statements with_tables_and_scratch(Statements body) {
    const Expr reals = variable(work()->name, pointer_to(code_.target.precision));
    const Size length = function_.work_bytes() / bytes_of(code_.target.precision);
    const Scratch scratch = function_.scratch();
    if (scratch == Scratch::Heap) {
      module_.kept_buffers = std::max<Size>(8, code_.target.threads);
      body = {{Acquire{reals, Pool::Kept, length, std::move(body)}}};
    } else {
      body.insert(body.begin(), scratch == Scratch::Stack ? Statement{Array{reals, length}}
                                                          : Statement{Let{work(), 0}});
    }
    if (!function_.computes_tables()) return with_status(std::move(body));
    return with_status(attempt(operation(Operator::PrepareTables, {ScalarType::Int})) +
                       on_success(std::move(body)));
  }

  void add_many() {
    const Expr count = variable("count", {ScalarType::Count}),
               all = cast(count, ScalarType::Offset);
    const auto run = [&](const Expr& first, const Expr& last) {
      return with_tables_and_scratch(in_best([&](const Services& each) -> Statements {
        return {{each.range.value()(range_arguments(first, last) + std::vector{work()})}};
      }));
    };
    Statements body = run(0, all);
    if (const Size threads = code_.target.threads; threads > 1) {
      const Callee some = entries().add({function_.name + "_some", range_arguments(first_, last_),
                                         run(first_, last_), ScalarType::Int});
      const Expr shares = offset_variable("shares"), share = offset_variable("share"),
                 failure = variable("failure", {ScalarType::Int});
      const Statements own{
          {Let{failure, some(range_arguments(all * share / shares, all * (share + 1) / shares))}},
          {If{failure, {{Store{status(), failure, true}}}}}};
      body = with_status(
          {{Let{shares, select(less(all, threads), all, threads)}},
           {Team{threads,
                 less(1, shares),
                 {{Let{share, 0, false}}, {For{share, 0, shares, own, LoopKind::Threads}}}}}});
    }
    entries().add({function_.name + "_many", arrays_ + std::vector{count} + spacings_,
                   std::move(body), ScalarType::Int, Role::EntryPoint});
  }

  const Function& function_;
  const Code& code_;
  std::vector<Expr> arrays_;
  std::vector<Expr> spacings_{offset_variable("in_stride"), offset_variable("in_dist"),
                              offset_variable("out_stride"), offset_variable("out_dist")};
  Expr first_ = offset_variable("first"), next_ = offset_variable("next"),
       last_ = offset_variable("last");
  Module module_;
  std::vector<Services> services_;
};

}  // namespace

Module module_of(const Function& function) {
  return function.code().target.is_gpu() ? gpu_module_of(function) : EntryBuilder(function).build();
}

}  // namespace volute::ir
