#include "codegen/cuda/emit_cuda.hpp"

#include <fmt/format.h>

#include "codegen/c/header_opening.hpp"
#include "codegen/c/prelude.hpp"
#include "codegen/c/printer.hpp"
#include "codegen/ir/build.hpp"

namespace volute {
namespace {

// {0} is the name, {1} the statements that copy the tables, {2} the procedure that fills them, and
// {3} the status of the GPU's fitness.
constexpr std::string_view upload_source =
    R"(#include <mutex>

/* Each context has its own copy of the tables, and cudaDeviceReset ends a context. This says whether
 * the copy is filled. To ask takes a wait, so the host remembers the latest contexts that said yes. */
static __device__ int {0}_filled;
static std::atomic<unsigned long long> {0}_ready[256];

int {0}_init(void) {{
  static std::mutex lock;
  static bool computed;
  static unsigned char oldest;
  const std::lock_guard<std::mutex> guard(lock);
  int filled = 0;
  int status = {3};
  if (status == cudaSuccess) status = cudaMemcpyFromSymbol(&filled, {0}_filled, sizeof filled);
  if (status == cudaSuccess && !filled) {{
    if (!computed && {2}() != 0) return cudaErrorMemoryAllocation;
    computed = true;
    filled = 1;
{1}    if (status == cudaSuccess) status = cudaMemcpyToSymbol({0}_filled, &filled, sizeof filled);
  }}
  if (status == cudaSuccess) status = cudaStreamSynchronize(0);
  if (status == cudaSuccess && !volute_is_current({0}_ready, 256)) {0}_ready[oldest++] = volute_context();
  return status;
}}

static cudaError_t {0}_prepare(void) {{
  void *address;
  if (volute_is_current({0}_ready, 256)) return cudaSuccess;
  /* A thread has no context before its first such call. This one does not wait. */
  const cudaError_t status = cudaGetSymbolAddress(&address, {0}_filled);
  return status != cudaSuccess || volute_is_current({0}_ready, 256) ? status : (cudaError_t){0}_init();
}}

)";

}  // namespace

std::string emit_cuda_code(const Function& function) {
  const ir::Module module = ir::module_of(function);
  Definitions own;
  Printer printer(module, "", own);
  CWriter writer, copies(2);
  printer.print(module.variants.front(), true, writer);
  for (const auto& [to, from] : module.uploads)
    copies.line("if (status == cudaSuccess) status = cudaMemcpyToSymbol({0}, {1}, sizeof {1});",
                to->name, from->name);
  const std::optional<Size> shared_bytes = unportable_shared_bytes(function.code());
  const std::string fits =
      shared_bytes ? fmt::format("volute_require_shared({})", *shared_bytes) : "cudaSuccess";
  writer.verbatim(module.fill.empty()
                      ? fmt::format("int {}_init(void) {{ return {}; }}\n\n", module.name, fits)
                      : fmt::format(upload_source, module.name, copies.text(), module.fill, fits));
  writer.verbatim(
      fmt::format("int {}_release(void) {{ return volute_trim_pool(); }}\n\n", module.name));
  printer.print(module.entry_points, true, writer);
  return with_prelude(writer.take_text(), Dialect::Cuda);
}

Sources emit_cuda(const Function& function) {
  return {function.name, emit_cuda_header(function),
          source_opening(heading_of(function)) + emit_cuda_code(function), ".cu"};
}

}  // namespace volute
