// The kernels, and the distribution as tables for the functions of the prelude.
#include "codegen/mpi/emit_mpi.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "codegen/c/header_opening.hpp"
#include "codegen/c/prelude.hpp"
#include "formula/text/print.hpp"

namespace volute {
namespace {

constexpr std::string_view entry_points_source = R"(
int {name}_create(MPI_Comm comm, {name}_plan **plan) {{
  volute_mpi_plan *made = NULL;
  const int status = volute_mpi_create(&{name}_program, comm, plan ? &made : NULL);
  if (plan) *plan = ({name}_plan *)made;
  return status;
}}

void {name}_box(const {name}_plan *plan, int side, ptrdiff_t *start, ptrdiff_t *count) {{
  volute_mpi_report_box((const volute_mpi_plan *)plan, {dimensions}, side, start, count);
}}

int {name}({name}_plan *plan, const {real} *in, {real} *out{parameters}) {{
  const void *const arrays[] = {{in, out{diagonals}}};
  return volute_mpi_execute((volute_mpi_plan *)plan, arrays);
}}

void {name}_destroy({name}_plan *plan) {{ volute_mpi_destroy((volute_mpi_plan *)plan); }}
)";

std::vector<Size> three_extents(std::vector<Size> extents) {
  extents.resize(3, 1);
  return extents;
}

void print_kernel(const Function& kernel, Size arrays, CWriter& writer) {
  writer.comment(fmt::format("{}: {}", kernel.name, brief(kernel.specification.formula, 200)));
  writer.blank();
  Definitions own;
  writer.verbatim(emit_code(kernel, own));
  std::string arguments;
  for (Size i = 0; i < arrays; ++i)
    arguments += fmt::format("({}{} *)tiles[{}], ", i == 1 ? "" : "const ",
                             c_name_of(kernel.code().target.precision), i);
  writer.blank();
  writer.open("static void {}_run(char *const *tiles)", kernel.name);
  writer.line("{}_work({}tiles[{}]);", kernel.name, arguments, arrays);
  writer.close();
  writer.blank();
}

void print_arrays(const DistributedFunction& function, CWriter& writer) {
  writer.line("static const volute_mpi_array {}_arrays[] = {{", function.name);
  for (const DistributedArray& array : function.distribution.arrays) {
    std::vector<std::string_view> splits(3, "VOLUTE_MPI_WHOLE");
    for (std::size_t axis = 0; axis < array.splits.size(); ++axis) {
      if (array.splits[axis] == Split::Rows) splits[axis] = "VOLUTE_MPI_ROWS";
      if (array.splits[axis] == Split::Columns) splits[axis] = "VOLUTE_MPI_COLUMNS";
    }
    writer.line("  {{{{{}}}, {{{}}}, {}}},", fmt::join(three_extents(array.extents), ", "),
                fmt::join(splits, ", "), parts_of(array.domain) * bytes_of(function.precision()));
  }
  writer.line("}};");
}

void print_steps(const DistributedFunction& function, CWriter& writer) {
  writer.line("static const volute_mpi_step {}_steps[] = {{", function.name);
  for (std::size_t i = 0; i < function.kernels.size(); ++i) {
    const LocalStep& step = function.distribution.steps[i];
    const Function& kernel = function.kernels[i];
    // The dimensions that number the lines. In two dimensions, a row is a plane.
    const Size outer = step.first_axis == 0 ? 1 : 0;
    const Size inner = step.last_axis < function.distribution.dimensions() - 1 ? 2
                       : step.first_axis == 2                                  ? 1
                                                                               : -1;
    writer.line("  {{{0}, {1}, {2}, {3}, {{{4}}}, {5}_run, {5}_init, {6}}},", outer, inner,
                step.lines, step.arrays.size(), fmt::join(step.arrays, ", "), kernel.name,
                function.room_bytes(i));
  }
  writer.line("}};");
}

void print_program(const DistributedFunction& function, CWriter& writer) {
  const Distribution& distribution = function.distribution;
  writer.line("/* What each rank does:");
  std::istringstream outline(comment_safe(to_string(distribution)));
  for (std::string line; std::getline(outline, line);) writer.line(" *   {}", line);
  writer.line(" */");
  print_arrays(function, writer);
  print_steps(function, writer);
  std::vector<std::string> exchanges;
  exchanges.reserve(distribution.exchanges.size());
  for (const auto& [after, from, to] : distribution.exchanges)
    exchanges.push_back(fmt::format("{{{}, {}, {}}}", after, from, to));
  writer.line("static const volute_mpi_exchange {}_exchanges[] = {{{}}};", function.name,
              fmt::join(exchanges, ", "));
  writer.line("static const volute_mpi_program {}_program = {{", function.name);
  writer.line("  {{{}}}, {:d}, {}, {}, {}, {}, {},",
              fmt::join(three_extents(distribution.points), ", "),
              distribution.decomposition == Decomposition::Pencil, bytes_of(function.precision()),
              function.threads, distribution.sides(), distribution.steps.size(), exchanges.size());
  writer.line("  {0}_arrays, {0}_steps, {0}_exchanges}};", function.name);
}

}  // namespace

std::string emit_mpi_code(const DistributedFunction& function) {
  using fmt::arg;
  const Distribution& distribution = function.distribution;
  const std::string_view real = c_name_of(function.precision());
  CWriter writer;
  for (std::size_t i = 0; i < function.kernels.size(); ++i)
    print_kernel(function.kernels[i], count_of(distribution.steps[i].arrays), writer);
  print_program(function, writer);
  std::string parameters, diagonals;
  for (std::size_t i = 0; i < distribution.diagonals.size(); ++i) {
    parameters += fmt::format(", const {} *diagonal{}", real, i);
    diagonals += fmt::format(", diagonal{}", i);
  }
  writer.verbatim(fmt::format(fmt::runtime(entry_points_source), arg("name", function.name),
                              arg("dimensions", distribution.dimensions()), arg("real", real),
                              arg("parameters", parameters), arg("diagonals", diagonals)));
  return with_prelude(writer.take_text(), Dialect::Mpi);
}

Sources emit_mpi(const DistributedFunction& function) {
  const Heading heading{function.name, function.specification.formula, function.command};
  return {function.name,
          fmt::format(
              "{}{}\n#endif\n",
              header_opening(heading, mpi_contract_facts(function) + mpi_machine_facts(function)),
              mpi_declarations_of(function)),
          source_opening(heading) + emit_mpi_code(function)};
}

}  // namespace volute
