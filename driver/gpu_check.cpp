#include "driver/gpu_check.hpp"

#include <algorithm>

#include <fmt/format.h>
#include "codegen/c/emit_header.hpp"
#include "driver/choose.hpp"
#include "runtime/peers/fftw.hpp"

namespace volute {

namespace {

// A user's kernel around the device function, and NAME_block_host, which is called like NAME_host.
// {0} is the name, {1} the prefix of its macros, {2} the type of a real, and {3} and {4} the reals
// of the sides. For the run-time diagonals, {5} is the parameters, {6} the places in `entries`, {7}
// their reals together, and {8} the expressions that copy them there.
constexpr std::string_view block_caller = R"(
static __global__ void {0}_block_caller({2} *data, size_t batch, size_t in_length, size_t out_length) {{
  extern __shared__ __align__(16) unsigned char volute_shared[];
  {2} *const shared = ({2} *)volute_shared, *const out = data + batch * in_length, *const entries = out + batch * out_length;
  (void)entries;
  const size_t first = (size_t)blockIdx.x * {1}_BLOCK_BATCH;
  const size_t count = batch - first < {1}_BLOCK_BATCH ? batch - first : {1}_BLOCK_BATCH;
  for (size_t i = threadIdx.x; i < count * in_length; i += blockDim.x)
    shared[i / in_length * {1}_BLOCK_IN_DIST + i % in_length] = data[first * in_length + i];
  {0}_block(shared{6});
  for (size_t i = threadIdx.x; i < count * out_length; i += blockDim.x)
    out[first * out_length + i] = shared[i / out_length * {1}_BLOCK_OUT_DIST + i % out_length];
}}

extern "C" int {0}_block_host(const {2} *in, {2} *out{5}, size_t batch) {{
  size_t in_length = {3}, out_length = {4};
  const size_t real = sizeof({2}), shared = {1}_BLOCK_SHARED_LEN * real;
  {2} *data = NULL;
  void *arguments[] = {{&data, &batch, &in_length, &out_length}};
  const int failed =
      cudaMalloc((void **)&data, (batch * (in_length + out_length) + {7}) * real) ||{8}
      cudaMemcpy(data, in, batch * in_length * real, cudaMemcpyHostToDevice) ||
      cudaFuncSetAttribute({0}_block_caller, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)shared) ||
      cudaLaunchKernel({0}_block_caller, dim3((unsigned)((batch - 1) / {1}_BLOCK_BATCH + 1)), dim3({1}_BLOCK_THREADS), arguments, shared, 0) ||
      cudaMemcpy(out, data + batch * in_length, batch * out_length * real, cudaMemcpyDeviceToHost);
  return cudaFree(data) || failed;
}}
)";

std::string block_caller_for(const Generated& generated, const Arrays& arrays) {
  const std::string_view real = c_name_of(generated.target.precision);
  std::string parameters, places, copies;
  Size reals = 0;
  for (const NamedDiagonal& each : arrays.diagonals) {
    parameters += fmt::format(", const {} *entries{}", real, reals);
    places += fmt::format(", entries + {}", reals);
    copies += fmt::format(
        " cudaMemcpy(data + batch * (in_length + out_length) + {0}, entries{0}, {1} * real, "
        "cudaMemcpyHostToDevice) ||",
        reals, each.reals());
    reals += each.reals();
  }
  const std::string& name = generated.sources.name;
  return fmt::format(block_caller, name, macro_prefix(name), real, arrays.in.reals(),
                     arrays.out.reals(), parameters, places, reals, copies);
}

Verdict verdict_through_host(const Callable& function, const Judge& judge, Size batch) {
  return judge(
      [&](const std::vector<void*>& pointers) { return function.through_host(pointers, batch); },
      {}, {Placement::BeforeGuard});
}

}  // namespace

GpuChecker::GpuChecker(const Formula& formula, const Options& options)
    : reference_(reference_for(formula, options.precision)), seed_(options.seed) {
  const Target target = target_of(options);
  if (reference_ == Reference::Fftw) require_fftw(target.precision);
  if (find_gpu()) {
    toolkit_ = Toolkit::find();
  } else {
    shim_ = Shim::find();
  }
}

Verification GpuChecker::verify(const Generated& generated) const {
  if (toolkit_) toolkit_->require_room_for(generated.function());
  const Specification specification = with_checked_batch(generated);
  const Size batch = specification.layout.transforms();
  const Judge judge(specification, generated.target.precision, reference_, seed_);
  const Specification contiguous{specification.formula, specification.norm, {.batch = batch}};
  Sources sources = generated.sources;
  if (generated.has_block) sources.source += block_caller_for(generated, contiguous.arrays());
  const Callable function =
      shim_ ? shim_->compile(std::span(&sources, 1)).front() : toolkit_.value().compile(sources);
  if (shim_) Shim::model(function, generated.target);
  Verdict verdict =
      shim_ ? Shim::check(function, judge, batch) : verdict_through_host(function, judge, batch);
  if (generated.has_block && verdict.passed()) {
    const Verdict in_block =
        verdict_through_host({function.symbols(), sources.name + "_block"},
                             {contiguous, generated.target.precision, reference_, seed_}, batch);
    if (!in_block.passed()) verdict = in_block;
  }
  return {verdict, reference_, toolkit_ ? toolkit_->gpu() : "", batch};
}

Specification with_checked_batch(const Generated& generated) {
  Specification specification = generated.specification;
  const Size values = std::max(specification.formula.rows(), specification.formula.cols());
  if (specification.layout.transforms() == 1)
    specification.layout.batch = std::min(generated.ragged_batch, max_values / values);
  return specification;
}

}  // namespace volute
