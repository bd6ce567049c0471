#include "codegen/c/printer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "codegen/c/emit_dispatch.hpp"
#include "codegen/c/intrinsics.hpp"
#include "codegen/c/listing.hpp"
#include "codegen/simd/registers/frame.hpp"
#include "formula/overloaded.hpp"

namespace volute {
namespace {

using Role = ir::Procedure::Role;

/// What gives the status of getting {bytes} for the pointer {0} to {type}, and what gives them
/// back. In the order of Pool.
constexpr std::array<std::array<std::string_view, 2>, 4> pool_patterns{{
    {"({0} = ({type} *)malloc({bytes})) ? 0 : {out_of_memory}", "free({0});"},
    {"({0} = ({type} *){module}_take({bytes})) ? 0 : {out_of_memory}", "{module}_keep({0});"},
    {"cudaMalloc((void **)&{0}, {bytes})", "status = volute_first_failure(status, cudaFree({0}));"},
    {"volute_take_scratch((void **)&{0}, {bytes}, stream)",
     "status = volute_first_failure(status, cudaFreeAsync({0}, (cudaStream_t)stream));"},
}};

/// What a function needs before it to use the instructions, as a whole line or nothing. A build may
/// define that macro as empty, to run the code on an emulation of the intrinsics.
std::string target_attribute(const Isa* isa, Precision precision) {
  const std::string_view features = isa != nullptr ? Intrinsics({isa, precision}).features() : "";
  return features.empty() ? "" : fmt::format("VOLUTE_TARGET(\"{}\")\n", features);
}

bool has_loops(const ir::Statements& statements) {
  return std::ranges::any_of(statements, [](const ir::Statement& each) {
    const auto* branch = std::get_if<ir::If>(&each.value);
    return std::holds_alternative<ir::For>(each.value) ||
           std::holds_alternative<ir::Team>(each.value) ||
           (branch != nullptr && has_loops(branch->body));
  });
}

/// The variables that not all cases use. A build may have only cases that do not.
std::vector<std::string> used_by_some(ir::Dispatch dispatch) {
  std::map<std::string, std::size_t> users;
  for (ir::Statements& each : dispatch.cases) {
    for (const std::string& name : ir::drop_unused(each)) ++users[name];
  }
  std::vector<std::string> names;
  for (const auto& [name, count] : users) {
    if (count < dispatch.cases.size()) names.push_back(name);
  }
  return names;
}

}  // namespace

std::string preamble_of(const Isa* isa) {
  const std::string_view includes = isa != nullptr ? Intrinsics({isa}).preamble() : "";
  return includes.empty() ? "" : fmt::format("{}\n", includes);
}

void Printer::print(const ir::Section& section, bool unoptimised, CWriter& writer) {
  unoptimised_ = unoptimised;
  for (const auto& declaration : section.declarations)
    std::visit([&](const auto& each) { print(each, writer); }, declaration);
}

void Printer::print(const ir::Global& global, CWriter& writer) {
  const ScalarType type = global.variable->type.scalar;
  Definition definition{
      .attribute = global.aligned ? "VOLUTE_ALIGNED " : "",
      .type = fmt::format("{}{}{}", global.on_device ? "__device__ __align__(16) " : "",
                          global.contents.empty() ? "" : "const ", c_name_of(type)),
      .declarator = fmt::format("[{}]", global.length),
      .body = ";\n"};
  if (global.contents.empty())
    return writer.verbatim(definition.text("static ", global.variable->name));
  CWriter initialiser;
  initialiser.array("", global.length, [&](Size i) { return c_literal(global.contents[i], type); });
  definition.body = initialiser.take_text();
  definition.contents.assign(global.contents.begin(), global.contents.end() - global.slack);
  definition.length = global.length;
  shared_names_[global.variable->name] =
      definitions_.define(definition, global.variable->name, "", writer);
}

void Printer::print(ir::Procedure procedure, CWriter& writer) {
  const Role role = procedure.role;
  const bool on_device = role != Role::Internal && role != Role::EntryPoint;
  std::vector<std::string> parameters;
  CWriter body(1);
  const std::set<std::string> used = ir::drop_unused(procedure.body);
  for (const ir::Expr& parameter : procedure.parameters) {
    parameters.push_back(declaration_of(parameter));
    if (!used.contains(parameter->name)) body.line("(void){};", parameter->name);
  }
  if (!on_device && procedure.result == ScalarType::Void && has_loops(procedure.body))
    body.line("VOLUTE_HAS_EFFECTS();");
  print(procedure.body, body);

  Definition definition{preamble_of(procedure.isa),
                        target_attribute(procedure.isa, module_.entry_points.target.precision),
                        std::string(c_name_of(procedure.result)), "",
                        " {\n" + body.take_text() + "}\n"};
  if (procedure.inlining != ir::Procedure::Inlining::Usual)
    definition.attribute.insert(0, procedure.inlining == ir::Procedure::Inlining::Never
                                       ? "VOLUTE_NOINLINE "
                                       : "VOLUTE_FLATTEN\n");
  if (on_device)
    definition.type = role == Role::Kernel
                          ? fmt::format("__global__ void __launch_bounds__({}, {})",
                                        procedure.threads, procedure.resident_blocks)
                          : "__device__ __forceinline__ void";
  if (role == Role::Kernel && procedure.parameters.front()->type.scalar == ScalarType::Bool) {
    definition.attribute = fmt::format("template <{}>\n", parameters.front());
    parameters.erase(parameters.begin());
  }
  definition.declarator =
      parameters.empty() ? "(void)" : fmt::format("({})", fmt::join(parameters, ", "));
  if (!procedure.computes.empty()) {
    shared_names_[procedure.name] =
        definitions_.define(definition, procedure.name, procedure.computes, writer);
  } else {
    writer.verbatim(
        definition.text(role == Role::EntryPoint ? linkage_ : "static ", procedure.name));
  }
}

void Printer::print(const std::string& head, const ir::Statements& body, CWriter& writer) const {
  head.empty() ? writer.open_scope() : writer.open("{}", head);
  print(body, writer);
  writer.close();
}

void Printer::print(const ir::Statements& statements, CWriter& writer) const {
  const auto assignment = [&](const ir::Store& each) {
    return fmt::format("{} = {};", text_of(each.place), text_of(each.value));
  };
  const auto loop = [&](const ir::For& each, bool waits) {
    const bool divided = each.kind == LoopKind::Threads;
    if (divided)
      writer.openmp(waits ? "for schedule(static, 1)" : "for schedule(static, 1) nowait");
    if (each.kind == LoopKind::Unrolled) writer.line("#pragma unroll {}", each.unrolled);
    print(fmt::format("for ({0} = {1}; {2} < {3}; ++{2})",
                      divided ? each.counter->name : declaration_of(each.counter),
                      text_of(each.first), each.counter->name, text_of(each.last)),
          each.body, writer);
  };
  const Overloaded spell{
      [&](const ir::Expr& each) { writer.line("{};", text_of(each)); },
      [&](const ir::Let& each) {
        writer.line("{}{} = {};",
                    each.constant && !each.variable->type.is_pointer() ? "const " : "",
                    declaration_of(each.variable), text_of(each.value));
      },
      [&](const ir::Array& each) {
        writer.line("{} {}[{}];", c_name_of(each.variable->type.scalar), each.variable->name,
                    each.length);
      },
      [&](const ir::Store& each) {
        if (each.exclusive) writer.openmp("critical");
        writer.line("{}", assignment(each));
      },
      [&](const ir::For& each) { loop(each, true); },
      [&](const ir::If& each) {
        const std::string head =
            each.condition.is(1) ? "" : fmt::format("if ({})", text_of(each.condition));
        const auto* store =
            each.body.size() == 1 ? std::get_if<ir::Store>(&each.body[0].value) : nullptr;
        store != nullptr && !store->exclusive ? writer.line("{} {}", head, assignment(*store))
                                              : print(head, each.body, writer);
      },
      [&](const ir::Team& each) {
        writer.openmp(fmt::format("parallel num_threads({}) if ({}VOLUTE_HAS_THREADS())",
                                  each.threads,
                                  each.condition.is(1) ? "" : text_of(each.condition) + " && "));
        writer.open("/* Any number of threads can run the {} shares. */", each.threads);
        // The end of the region is a barrier too.
        const auto* last = std::get_if<ir::For>(&each.body.back().value);
        print({each.body.begin(), each.body.end() - (last != nullptr ? 1 : 0)}, writer);
        if (last != nullptr) loop(*last, false);
        writer.close();
      },
      [&](const ir::Barrier&) { writer.line("__syncthreads();"); },
      [&](const ir::Dispatch& each) {
        for (const std::string& name : used_by_some(each)) writer.line("(void){};", name);
        emit_choice(
            module_, [&](std::size_t variant) { print(each.cases[variant], writer); }, writer);
      },
      [&](const ir::Return& each) {
        each.value->type.scalar == ScalarType::Void
            ? writer.line("return;")
            : writer.line("return {};", text_of(each.value));
      },
      [&](const ir::Comment& each) { writer.comment(each.text); },
      [&](const auto& each) { print(each, writer); }};
  for (const ir::Statement& statement : statements) std::visit(spell, statement.value);
}

void Printer::print(const ir::Acquire& acquire, CWriter& writer) const {
  using fmt::arg;
  const ScalarType type = acquire.variable->type.scalar;
  const auto filled = [&](std::size_t column) {
    return fmt::format(
        fmt::runtime(pool_patterns.at(static_cast<std::size_t>(acquire.pool)).at(column)),
        acquire.variable->name, arg("type", c_name_of(type)),
        arg("bytes", text_of(acquire.length * bytes_of(type))), arg("module", module_.name),
        arg("out_of_memory",
            module_.entry_points.target.is_gpu() ? "cudaErrorMemoryAllocation" : "1"));
  };
  writer.line("{} = NULL;", declaration_of(acquire.variable));
  writer.line("status = {};", filled(0));
  writer.open("if (status == 0)");
  print(acquire.body, writer);
  writer.line("{}", filled(1));
  writer.close();
}

void Printer::print(const ir::RunCodelet& codelet, CWriter& writer) const {
  const BasicBlock& block = codelet.block;
  const Intrinsics intrinsics(codelet.target);
  const bool listed = unoptimised_ && needs_listing(codelet);
  if (listed) writer.verbatim("#if VOLUTE_OPTIMISED\n");
  if (intrinsics.pins() && needs_frame(block, codelet.target)) writer.line("VOLUTE_ALIGN_FRAME();");
  std::vector<std::string> names;
  int constants = 0, values = 0;
  for (const Instruction& each : block.instructions) {
    names.push_back(each.op == Op::Constant ? fmt::format("k{}", constants++)
                    : has_result(each.op)   ? fmt::format("t{}", values++)
                                            : "");
    if (each.op == Op::Constant)
      writer.line("const {} {} = {};", intrinsics.type(each.lanes), names.back(),
                  intrinsics.constant(each.lanes, block.constants[each.immediate]));
  }
  const std::vector<bool> pinned = pinned_values(block);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Instruction& each = block.instructions[i];
    if (each.op == Op::Constant) continue;
    std::array<std::string, 3> operands;
    std::ranges::transform(each.operands, operands.begin(),
                           [&](Node node) { return node == no_node ? "" : names[node]; });
    const auto [pointer, offset] = each.address;
    const std::string expression =
        !accesses_memory(each.op)
            ? intrinsics.expression(each, block, operands)
            : intrinsics.expression(each, block, operands,
                                    text_of(codelet.pointers.at(pointer) + offset),
                                    text_of(codelet.pointers.at(pointer)[offset]));
    if (has_result(each.op)) {
      const std::string pin = reads_memory(each.op) ? "VOLUTE_LOADED(" : "VOLUTE_PIN(";
      writer.line("const {} {} = {};", intrinsics.type(each.lanes), names[i],
                  intrinsics.pins() && pinned[i] ? pin + expression + ')' : expression);
    } else {
      writer.line("{};", expression);
      if (pointer == codelet.spills) writer.line("VOLUTE_HAS_EFFECTS();");
    }
  }
  if (!listed) return;
  writer.verbatim("#else\n");
  emit_listing(
      codelet, [&](const ir::Expr& pointer) { return text_of(pointer); }, writer);
  writer.verbatim("#endif\n");
}

}  // namespace volute
