
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "codegen/c/emit_header.hpp"
#include "codegen/c/header_opening.hpp"
#include "codegen/c/intrinsics.hpp"
#include "codegen/c/prelude.hpp"
#include "codegen/c/printer.hpp"
#include "codegen/cuda/emit_cuda.hpp"
#include "codegen/ir/build.hpp"

namespace volute {
namespace {

constexpr std::string_view cuda_declarations_source = R"(
#include <stddef.h>
{includes}
/* A batch takes (batch - 1)*DIST + LEN {real}s at each pointer. */
{lengths}#define {macro}_MAX_BATCH {most} /* more gives cudaErrorInvalidValue */
#define {macro}_WORK_BYTES {work_bytes} /* {name}_work_bytes(1) */

#ifdef __cplusplus
extern "C" {{
#endif

/* Each int is a cudaError_t, and each stream a cudaStream_t. Any number of host threads may call at
 * once, and each call uses the current device and context. */

/* Queues `batch` transforms of device memory on the stream. It needs no set-up. Any scratch comes
 * from a memory pool that the program's generated functions share on each device, and stays there. */
int {name}({parameters}, size_t batch, void *stream);

/* The same with the caller's scratch, which is so many bytes of device memory. */
size_t {name}_work_bytes(size_t batch);
int {name}_work({parameters}, size_t batch, void *work, void *stream);

/* The same for host memory. It copies both ways, and returns when the output is there. */
int {name}_host({parameters}, size_t batch);

/* Puts the tables into the current context, if they are too large to be constants. Otherwise the
 * first call there does, and waits for that. Call it before capturing a graph. */
int {name}_init(void);

/* Gives the unused memory of the current device's pool back. That of a call counts as used until
 * the host has waited for its stream. cudaDeviceReset does not give it back. */
int {name}_release(void);

#ifdef __cplusplus
}}
#endif
{block})";

constexpr std::string_view block_source = R"(
/* Inside a kernel of your own, {name}_block(shared{diagonals}) transforms {macro}_BLOCK_BATCH inputs.
 * All threads of the block call it, and there are at least {macro}_BLOCK_THREADS.
 * `shared` is {macro}_BLOCK_SHARED_LEN {real}s of shared memory, aligned to 16 bytes.
 * Input i is contiguous from shared[i*{macro}_BLOCK_IN_DIST] on, and its output from
 * shared[i*{macro}_BLOCK_OUT_DIST]; all else there is overwritten. The function starts and ends
 * with a barrier. */
#define {macro}_BLOCK_BATCH {units}
#define {macro}_BLOCK_THREADS {threads}
#define {macro}_BLOCK_SHARED_LEN {length}
#define {macro}_BLOCK_IN_DIST {in_dist}
#define {macro}_BLOCK_OUT_DIST {out_dist}

#ifdef __CUDACC__
#include <stdint.h>

{code}#endif
)";

std::string block_text(const Function& function) {
  using fmt::arg;
  if (!function.block) return "";
  const Program& program = function.block->program;
  const BlockShape& block = launches_of(program.steps).front().launch->block;
  std::string diagonals;
  for (const BufferId id : function.block->diagonals())
    diagonals += ", " + program.buffers[id].name;
  const ir::Module module{
      function.name, {}, ir::block_function_of(*function.block, function.name + "_block")};
  Definitions own;
  CWriter writer;
  Printer(module, "", own).print(module.entry_points, false, writer);
  return fmt::format(fmt::runtime(block_source), arg("name", function.name),
                     arg("macro", macro_prefix(function.name)),
                     arg("real", c_name_of(function.code().target.precision)),
                     arg("diagonals", diagonals), arg("units", block.units),
                     arg("threads", block.threads), arg("length", block.shared_length),
                     arg("in_dist", program.buffers[Program::input].pitch),
                     arg("out_dist", program.buffers[Program::output].pitch),
                     arg("code", with_prelude(writer.take_text(), Dialect::Cuda)));
}

}  // namespace

std::string gpu_needs(const Code& code) {
  const std::string_view gpu = code.target.machine->gpu.name;
  if (const std::optional<Size> bytes = unportable_shared_bytes(code))
    return fact("Made for",
                fmt::format("{}; on a GPU where a block cannot have {} bytes of shared memory, a "
                            "call queues nothing and gives cudaErrorLaunchOutOfResources",
                            gpu, *bytes));
  if (gpu == Gpu().name) return "";
  return fact("Made for", fmt::format("{}; its launches fit all other GPUs too", gpu));
}

std::string gpu_facts(const Code& code) {
  std::vector<std::string> launches;
  for (const GpuKernel& kernel : kernels_of(code.program.steps)) {
    launches.push_back(fmt::format("{}blocks of {} threads with {} bytes of shared memory",
                                   kernel.count > 1 ? fmt::format("{} times ", kernel.count) : "",
                                   kernel.threads(),
                                   kernel.shared_length() * bytes_of(code.target.precision)));
  }
  return fact("Operations", operations_in_words(code) + " for each transform") +
         fact("Processor", std::string(Intrinsics(code.target).platform().processor) +
                               "; pointers that are aligned to two values of the type are faster") +
         gpu_needs(code) + fact("Launches", fmt::format("{}", fmt::join(launches, "; then ")));
}

std::string emit_cuda_header(const Function& function) {
  return header_opening(heading_of(function),
                        contract_facts(function) + gpu_facts(function.code())) +
         cuda_declarations_of(function) + "\n#endif\n";
}

std::string cuda_declarations_of(const Function& function) {
  using fmt::arg;
  const Code& code = function.code();
  return fmt::format(
      fmt::runtime(cuda_declarations_source), arg("name", function.name),
      arg("macro", macro_prefix(function.name)),
      arg("real",
          function.specification.layout.is_plain() ? c_name_of(code.target.precision) : "element"),
      arg("includes", includes_for(function)),
      arg("lengths",
          length_macros(function, "LEN", [](const ArrayMap& map) { return map.length; }) +
              length_macros(function, "DIST", [](const ArrayMap& map) { return map.distance(); })),
      arg("most", most_batch(code)), arg("work_bytes", code.work_bytes()),
      arg("parameters", declared_parameters(code)), arg("block", block_text(function)));
}

}  // namespace volute
