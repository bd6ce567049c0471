#include "codegen/cuda/emit_cuda.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utility>
#include "codegen/c/emit_calls.hpp"
#include "codegen/c/emit_header.hpp"
#include "codegen/c/emit_tables.hpp"
#include "codegen/c/header_opening.hpp"
#include "codegen/c/intrinsics.hpp"
#include "codegen/c/prelude.hpp"
#include "codegen/cuda/emit_launches.hpp"
#include "machine/gpu.hpp"

namespace volute {
namespace {

// {0} is the name, and {1} the statements that copy the tables.
constexpr std::string_view upload_source =
    R"(/* Each context has its own copy of the tables, and cudaDeviceReset ends a context. This says whether
 * the copy is filled. To ask takes a wait, so the host remembers the latest contexts that said yes. */
static __device__ int {0}_filled;
static std::atomic<unsigned long long> {0}_ready[256];

int {0}_init(void) {{
  static std::mutex lock;
  static bool computed;
  static unsigned char oldest;
  const std::lock_guard<std::mutex> guard(lock);
  int filled = 0;
  cudaError_t status = cudaMemcpyFromSymbol(&filled, {0}_filled, sizeof filled);
  if (status == cudaSuccess && !filled) {{
    if (!computed && {0}_fill() != 0) return cudaErrorMemoryAllocation;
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

// {0} is the name, {1} the parameters for the arrays, {2} those as arguments, and {3} the prefix of
// the macros.
constexpr std::string_view without_scratch = R"(int {0}({1}, size_t batch, void *stream) {{
  return {0}_work({2}, batch, NULL, stream);
}}

)";

constexpr std::string_view with_scratch = R"(int {0}({1}, size_t batch, void *stream) {{
  if (batch == 0) return cudaSuccess;
  if (batch > {3}_MAX_BATCH) return cudaErrorInvalidValue;
  void *work = NULL;
  int status = cudaMallocAsync(&work, {0}_work_bytes(batch), (cudaStream_t)stream);
  if (status != cudaSuccess) return status;
  status = {0}_work({2}, batch, work, stream);
  const int freed = cudaFreeAsync(work, (cudaStream_t)stream);
  return status != cudaSuccess ? status : freed;
}}

)";

// {0} is the name, {1} the type of a real, {2} the prefix of the macros, and then come the extents
// and strides of the rows, the columns, and the reals of a value.
constexpr std::string_view fetch_source =
    R"(/* Copies the values of an output to the host, and leaves the gaps between them alone. */
static int {0}_fetch({1} *out, const {1} *device, size_t length, size_t batch) {{
  {1} *all = ({1} *)malloc(length * sizeof({1}));
  if (!all) return cudaErrorMemoryAllocation;
  const int status = cudaMemcpy(all, device, length * sizeof({1}), cudaMemcpyDeviceToHost);
  for (size_t i = 0; status == cudaSuccess && i < batch; ++i) {{
    for (size_t row = 0; row < {3}; ++row) {{
      for (size_t column = 0; column < {5}; ++column) {{
        const size_t at = i*{2}_OUT_DIST + row*{4} + column*{6};
        memcpy(out + at, all + at, {7} * sizeof({1}));
      }}
    }}
  }}
  free(all);
  return status;
}}

)";

class CudaEmitter {
 public:
  explicit CudaEmitter(const Function& function)
      : code_(function.code()),
        name_(function.name),
        macro_(macro_prefix(name_)),
        real_(Intrinsics(code_.target).real_type()) {}

  std::string text() {
    emit_includes();
    Definitions own;
    emit_spectra(code_, name_, own, writer_);
    emit_tables(code_, name_, own, writer_);
    const std::string launches = emit_launches(code_, name_, writer_);
    emit_init();
    emit_work(launches);
    writer_.verbatim(
        fmt::format(fmt::runtime(code_.work_length > 0 ? with_scratch : without_scratch), name_,
                    parameter_list(code_), argument_list(code_), macro_));
    emit_host();
    return writer_.text();
  }

 private:
  void emit_includes() {
    for (const char* header : {"cuda_runtime.h", "math.h", "string.h"})
      writer_.line("#include <{}>", header);
    if (code_.computes_tables()) writer_.line("\n#include <mutex>");
    writer_.blank();
  }

  void emit_init() {
    if (!code_.computes_tables())
      return writer_.line("int {}_init(void) {{ return cudaSuccess; }}\n", name_);
    CWriter copies(2);
    for (int table = 0; table < count_of(code_.tables); ++table)
      copies.line("if (status == cudaSuccess) status = cudaMemcpyToSymbol({0}, {1}, sizeof {1});",
                  device_table_name(code_, name_, table), table_name(name_, table));
    writer_.verbatim(fmt::format(upload_source, name_, copies.text()));
  }

  void open_entry(std::string_view ending, std::string_view more_parameters) {
    writer_.open("int {}{}({}, size_t batch{})", name_, ending, parameter_list(code_),
                 more_parameters);
    writer_.line("if (batch == 0) return cudaSuccess;");
    writer_.line("if (batch > {}_MAX_BATCH || !{}) return cudaErrorInvalidValue;", macro_,
                 fmt::join(pointer_names(code_), " || !"));
  }

  void emit_work(const std::string& launches) {
    const Size bytes = code_.work_length * bytes_of(code_.target.precision);
    writer_.open("size_t {}_work_bytes(size_t batch)", name_);
    writer_.line("return batch == 0 || batch > {}_MAX_BATCH ? 0 : batch*{} + {};", macro_, bytes,
                 code_.work_bytes() - bytes);
    writer_.close();
    writer_.blank();
    open_entry("_work", ", void *work, void *stream");
    if (bytes > 0) writer_.line("if (!work) return cudaErrorInvalidValue;");
    writer_.line("{0} *scratch = ({0} *)((char *)work + (0 - (uintptr_t)work) % {1});", real_,
                 Gpu::line_bytes);
    writer_.line("cudaError_t status = {};",
                 code_.computes_tables() ? name_ + "_prepare()" : "cudaSuccess");
    if (code_.computes_tables()) writer_.line("if (status != cudaSuccess) return status;");
    writer_.verbatim(launches);
    writer_.line("return status;");
    writer_.close();
    writer_.blank();
  }

  /// Puts them on the device from `start` on, and appends their places there.
  void copy_diagonals(const std::string& start, std::vector<std::string>& places) {
    Size offset = 0;
    for (const BufferId id : code_.diagonals()) {
      const Size length = code_.buffers[id].length;
      places.push_back(
          fmt::format("{} + {}", start, std::exchange(offset, offset + round_up(length, 32))));
      writer_.line(
          "if (status == cudaSuccess) status = cudaMemcpy({}, {}, {} * sizeof({}), "
          "cudaMemcpyHostToDevice);",
          places.back(), pointer_name(code_, id, 0), length, real_);
    }
  }

  /// All arrays are parts of one allocation.
  void emit_host() {
    const ArrayMap &in = code_.input(), &out = code_.output();
    const bool in_place = code_.grid.value().in_place,
               gaps = out.span() * out.arrays() != out.reals() || out.batch.stride != out.span();
    if (gaps)
      writer_.verbatim(fmt::format(fetch_source, name_, real_, macro_, out.rows.extent,
                                   out.rows.stride, out.columns.extent, out.columns.stride,
                                   out.value_length()));
    open_entry("_host", "");
    writer_.line("const size_t in_length = (batch - 1)*{}_IN_DIST + {};", macro_, in.span());
    writer_.line("const size_t out_length = (batch - 1)*{}_OUT_DIST + {};", macro_, out.span());
    if (in_place) {
      writer_.line(
          "const size_t in_room = ((in_length > out_length ? in_length : out_length) + 31)/32*32, "
          "out_room = in_room;");
    } else {
      writer_.line(
          "const size_t in_room = (in_length + 31)/32*32, out_room = (out_length + 31)/32*32;");
    }
    const std::string first_out = in_place ? "0" : fmt::format("{}*in_room", in.arrays());
    writer_.line("{} *device = NULL;", real_);
    const std::string first_diagonal = fmt::format("{} + {}*out_room", first_out, out.arrays());
    Size entries = 0;
    for (const BufferId id : code_.diagonals()) entries += round_up(code_.buffers[id].length, 32);
    writer_.line("int status = cudaMalloc((void **)&device, ({}{}) * sizeof({}));", first_diagonal,
                 entries > 0 ? fmt::format(" + {}", entries) : "", real_);
    writer_.line("if (status != cudaSuccess) return status;");
    std::vector<std::string> places;
    for (Size array = 0; array < in.arrays(); ++array) {
      places.emplace_back(array == 0 ? "device" : "device + in_room");
      writer_.line(
          "if (status == cudaSuccess) status = cudaMemcpy({}, {}, in_length * sizeof({}), "
          "cudaMemcpyHostToDevice);",
          places.back(), pointer_name(code_, Program::input, array), real_);
    }
    for (Size array = 0; array < out.arrays(); ++array)
      places.push_back(fmt::format("device + {}{}", first_out, array == 0 ? "" : " + out_room"));
    copy_diagonals("device + " + first_diagonal, places);
    writer_.line("if (status == cudaSuccess) status = ::{}({}, batch, NULL);", name_,
                 fmt::join(places, ", "));
    for (Size array = 0; array < out.arrays(); ++array) {
      writer_.line(
          fmt::runtime(
              gaps ? "if (status == cudaSuccess) status = {3}_fetch({0}, {1}, out_length, batch);"
                   : "if (status == cudaSuccess) status = cudaMemcpy({0}, {1}, out_length * "
                     "sizeof({2}), cudaMemcpyDeviceToHost);"),
          pointer_name(code_, Program::output, array), places[in.arrays() + array], real_, name_);
    }
    writer_.line("const int freed = cudaFree(device);");
    writer_.line("return status != cudaSuccess ? status : freed;");
    writer_.close();
  }

  const Code& code_;
  const std::string& name_;
  std::string macro_;
  std::string_view real_;
  CWriter writer_;
};

}  // namespace

std::string emit_cuda_code(const Function& function) {
  return with_prelude(CudaEmitter(function).text());
}

Sources emit_cuda(const Function& function) {
  return {function.name, emit_cuda_header(function),
          source_opening(function) + emit_cuda_code(function), ".cu"};
}

}  // namespace volute
