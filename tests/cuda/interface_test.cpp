// The entry points of CUDA code, called as a user would against the shim.

#include <fmt/format.h>

#include "formula/text/parse.hpp"
#include "runtime/toolchain/shim.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/cuda.hpp"

namespace volute::test {
namespace {

/// A test gives 0, or the line of the first thing that does not hold. The input is an impulse at
/// the second place, so the output of a DFT is the roots of unity.
constexpr std::string_view prelude = R"(
#include <thread>
#define EXPECT(fact) if (!(fact)) return __LINE__
static std::vector<double> x(2 * F_IN_DIST), y(2 * F_OUT_DIST);
static bool is_right() {
  bool right = true;
  for (int k = 0; k < F_OUT_LEN; k += 2)
    right = right && fabs(y[k] - cos(2 * M_PI * k / F_OUT_LEN)) + fabs(y[k + 1] + sin(2 * M_PI * k / F_OUT_LEN)) < 1e-12;
  std::fill(y.begin(), y.end(), NAN);
  return right;
}
extern "C" int test() {
  x[2] = 1;
)";

int failing_line(const std::string& formula, std::string_view body) {
  return run_in_shim(generate(parse_formula(formula), {.target = Backend::Cuda, .name = "f"}),
                     fmt::format("{}#line 1\n{}return 0;\n}}\n", prelude, body));
}

TEST_CASE("a CUDA function uses the caller's stream and scratch, and takes any batch") {
  CHECK(failing_line("DFT(2^14)", R"(int stream = 0;
    EXPECT(f(NULL, NULL, 0, NULL) == 0 && f_work(NULL, NULL, 0, NULL, NULL) == 0 && f_host(NULL, NULL, 0) == 0);
    EXPECT(volute_shim_launches == 0 && f_work_bytes(0) == 0 && f_work_bytes(1) == F_WORK_BYTES);
    EXPECT(f(x.data(), y.data(), 1, &stream) == 0 && volute_shim_stream == &stream && is_right());
    char *work = NULL;
    EXPECT(cudaMalloc((void **)&work, f_work_bytes(2) + 8) == 0);
    EXPECT(f_work(x.data(), y.data(), 2, work + 8, NULL) == 0 && !volute_shim_stream && is_right());
    EXPECT(cudaFree(work) == 0);
    EXPECT(f(NULL, y.data(), 1, NULL) == cudaErrorInvalidValue);
    EXPECT(f(x.data(), y.data(), (size_t)F_MAX_BATCH + 1, NULL) == cudaErrorInvalidValue);
    )") == 0);
}

TEST_CASE("a CUDA function returns the error of any call that fails, and works the next time") {
  CHECK(failing_line("DFT(16411)", R"(int calls = 1;
    for (;; ++calls) {
      volute_shim_countdown = calls;
      const int status = f_host(x.data(), y.data(), 1);
      EXPECT(volute_shim::allocations.empty());
      if (volute_shim_countdown > 0) break;
      EXPECT(status == cudaErrorUnknown);
    }
    EXPECT(calls > 6 && is_right());
    )") == 0);
}

TEST_CASE("scratch stays in a pool of Volute's own until it is released") {
  CHECK(failing_line("DFT(2^14)", R"(using volute_shim::pools;
    EXPECT(f_release() == 0 && pools.size() == 2);
    for (int call = 0; call < 3; ++call) EXPECT(f(x.data(), y.data(), 1, NULL) == 0 && cudaDeviceSynchronize() == 0 && is_right());
    EXPECT(volute_shim_pool_growths == 1 && pools.size() == 3 && pools[2]->reserved == F_WORK_BYTES);
    EXPECT(f_release() == 0 && pools[2]->reserved == 0);
    EXPECT(f(x.data(), y.data(), 1, NULL) == 0 && is_right() && volute_shim_pool_growths == 2);
    // The application's pool still gives its memory back at each wait.
    void *own;
    for (int call = 0; call < 3; ++call) EXPECT(cudaMallocAsync(&own, 8, 0) == 0 && cudaFreeAsync(own, 0) == 0 && cudaDeviceSynchronize() == 0);
    EXPECT(volute_shim_pool_growths == 5 && pools[0]->reserved == 0);
    )") == 0);
}

TEST_CASE("each device has one pool, for all threads and contexts and after a reset") {
  CHECK(failing_line("DFT(2^14)", R"(using volute_shim::pools;
    std::atomic<int> failures{0};
    std::vector<std::thread> threads;
    for (int i = 0; i < 4; ++i) threads.emplace_back([&] { std::vector<double> z = y; failures += f(x.data(), z.data(), 1, NULL); });
    for (std::thread &thread : threads) thread.join();
    EXPECT(failures == 0 && pools.size() == 3);
    EXPECT(cudaDeviceReset() == 0 && f(x.data(), y.data(), 1, NULL) == 0 && is_right());
    volute_shim::create_context();
    EXPECT(f(x.data(), y.data(), 1, NULL) == 0 && is_right() && pools.size() == 3);
    EXPECT(cudaSetDevice(1) == 0 && f(x.data(), y.data(), 1, NULL) == 0 && is_right() && pools.size() == 4);
    EXPECT(cudaDeviceSynchronize() == 0 && f_release() == 0 && pools[2]->reserved > 0 && pools[3]->reserved == 0);
    )") == 0);
}

TEST_CASE("the generated files of a program share their pools") {
  if (!has_nvcc()) return;
  const CProject folder(
      {generate(parse_formula("DFT(4)"), {.target = Backend::Cuda, .name = "f"}),
       generate(parse_formula("DFT(2)"), {.target = Backend::Cuda, .name = "g"})});
  folder.write("main.c",
               "int f_release(void), g_release(void);\nint main(void) { return f_release() + "
               "g_release(); }\n");
  CHECK(folder.output_of("nvcc -O2 -arch=sm_80 f.cu g.cu main.c && nm -C a.out | grep -c "
                         "'volute_find_pool.*::pools'") == "1\n");
}

TEST_CASE("the first call of a CUDA function may be inside a stream capture") {
  CHECK(failing_line("DFT(2^14)", R"(cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    EXPECT(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == 0);
    EXPECT(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == 0 && f(x.data(), y.data(), 1, stream) == 0);
    EXPECT(cudaStreamEndCapture(stream, &graph) == 0 && volute_shim_launches == 0);
    EXPECT(cudaGraphInstantiateWithFlags(&runnable, graph, 0) == 0 && cudaGraphLaunch(runnable, stream) == 0);
    EXPECT(is_right() && volute_shim::allocations.empty());
    // A capture still guards the thread's own calls.
    void *own;
    EXPECT(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == 0);
    EXPECT(cudaMalloc(&own, 8) == cudaErrorStreamCaptureUnsupported);
    )") == 0);
}

TEST_CASE("a failure in making or using the pool is returned, and leaks nothing") {
  // Once the pool is there, a call of f makes fewer calls. The second round counts those.
  CHECK(failing_line("DFT(2^14)", R"(using volute_shim::pools;
    for (int round = 0; round < 2; ++round) {
      for (int calls = 1;; ++calls) {
        volute_shim_countdown = calls;
        const int status = f(x.data(), y.data(), 1, NULL);
        EXPECT(volute_shim::allocations.empty() && pools.size() <= 3);
        EXPECT(pools.size() == 2 || pools[2]->threshold == UINT64_MAX);
        if (volute_shim_countdown > 0) break;
        EXPECT(status == cudaErrorUnknown);
      }
      EXPECT(is_right());
    }
    for (const int calls : {1, 2}) {
      volute_shim_countdown = calls;
      EXPECT(f_release() == cudaErrorUnknown);
    }
    )") == 0);
}

TEST_CASE("code for a large GPU gives an error on a smaller one, before it does anything") {
  // The second has tables to fill, and scratch.
  for (const char* formula : {"DFT(8192)", "DFT(8192) (+) DFT(16411)"}) {
    INFO(formula);
    const Generated generated =
        generate(parse_formula(formula), {.target = Backend::Cuda, .gpu = "sm_90", .name = "f"});
    const std::string bytes =
        std::to_string(unportable_shared_bytes(generated.function().code()).value());
    CHECK(contains(generated.sources.header,
                   "Made for:   sm_90; on a GPU where a block cannot have " + bytes));
    CHECK(run_in_shim(generated,
                      fmt::format("{}const int needed = {};\n#line 1\n{}", prelude, bytes, R"(
      std::vector<char> work(F_WORK_BYTES + 1);
      const int too_small = cudaErrorLaunchOutOfResources;
      volute_shim_shared_bytes = needed - 1;
      EXPECT(f_init() == too_small && f(x.data(), y.data(), 1, NULL) == too_small);
      EXPECT(f_work(x.data(), y.data(), 1, work.data(), NULL) == too_small);
      volute_shim_countdown = 3;
      EXPECT(f_host(x.data(), y.data(), 1) == too_small && volute_shim_countdown == 1);
      EXPECT(f_init() == cudaErrorUnknown);
      EXPECT(volute_shim_launches == 0 && volute_shim::pools.size() == 2 && volute_shim::symbols.empty());
      volute_shim_shared_bytes = needed;
      EXPECT(f_init() == 0 && f_host(x.data(), y.data(), 1) == 0);
      EXPECT(fabs(y[2] - cos(2 * M_PI / 8192)) + fabs(y[3] + sin(2 * M_PI / 8192)) < 1e-12);
      return 0;
    })")) == 0);
  }
}

TEST_CASE("code that fits every GPU does not ask for its size") {
  for (const Generated& generated :
       {for_gpu("DFT(4096)", Precision::F64), for_gpu("DFT(64)", Precision::F32, {.gpu = "sm_90"})})
    CHECK(!contains(generated.sources.source, "cudaDeviceGetAttribute"));
}

TEST_CASE("the shim holds code to the shared memory of its target") {
  Generated generated = for_gpu("DFT(2^14)", Precision::F32, {.gpu = "sm_90"});
  CHECK(generated.launches == 1);
  const Callable function = Shim::find().compile(std::span(&generated.sources, 1)).front();
  CHECK(shim_verdict(generated, function).passed());
  generated.target.machine = &generic_machine;
  CHECK(!shim_verdict(generated, function).passed());
}

TEST_CASE("each device gets its own copy of large tables") {
  CHECK(failing_line("DFT(16411)", R"(for (const int device : {0, 1, 0}) {
      EXPECT(cudaSetDevice(device) == 0 && f_host(x.data(), y.data(), 1) == 0 && is_right());
    }
    EXPECT(!volute_shim::symbols.empty());
    )") == 0);
}

TEST_CASE("large tables are there after a reset, and in a second context on one device") {
  CHECK(failing_line("DFT(20011)", R"(EXPECT(f_host(x.data(), y.data(), 1) == 0 && is_right());
    EXPECT(cudaDeviceReset() == 0 && f_host(x.data(), y.data(), 1) == 0 && is_right());
    volute_shim::create_context();
    EXPECT(f_host(x.data(), y.data(), 1) == 0 && is_right());
    const int waits = volute_shim_waits;
    EXPECT(f(x.data(), y.data(), 1, NULL) == 0 && is_right());
    EXPECT(cudaSetDevice(0) == 0 && f(x.data(), y.data(), 1, NULL) == 0 && is_right());
    EXPECT(volute_shim_waits == waits);
    )") == 0);
}

/// The user's kernel has more threads than the function needs, in two dimensions.
constexpr std::string_view own_kernel = R"(
static __global__ void own(const float *in, float *out) {
  float *shared = (float *)volute_shared;
  const int thread = threadIdx.x + 32 * threadIdx.y, threads = 32 * blockDim.y;
  for (int i = thread; i < F_BLOCK_BATCH * F_IN_LEN; i += threads)
    shared[i / F_IN_LEN * F_BLOCK_IN_DIST + i % F_IN_LEN] = in[i];
  f_block(shared);
  for (int i = thread; i < F_BLOCK_BATCH * F_OUT_LEN; i += threads)
    out[i] = shared[i / F_OUT_LEN * F_BLOCK_OUT_DIST + i % F_OUT_LEN];
}
extern "C" int test() {
  std::vector<float> x(F_BLOCK_BATCH * F_IN_LEN), y(F_BLOCK_BATCH * F_OUT_LEN), z = y;
  for (size_t i = 0; i < x.size(); ++i) x[i] = sin(i * i);
  const float *in = x.data();
  float *out = z.data();
  void *arguments[] = {&in, &out};
  if (f_host(in, y.data(), F_BLOCK_BATCH) != 0) return 1;
  for (volute_shim_order = 0; volute_shim_order < 3; ++volute_shim_order) {
    if (cudaLaunchKernel(own, 1, dim3(32, F_BLOCK_THREADS / 32 + volute_shim_order), arguments, 4 * F_BLOCK_SHARED_LEN)) return 2;
    for (size_t i = 0; i < y.size(); ++i) {
      if (!(fabs(y[i] - z[i]) < 1e-3)) return 3;
    }
  }
  return 0;
})";

TEST_CASE("a device function gives inside the user's kernel what the launch gives") {
  for (const char* formula : {"DFT(8)", "DFT(1000)", "RDFT(400)", "DCT2([8, 8])"}) {
    INFO(formula);
    const Options options{
        .precision = Precision::F32, .target = Backend::Cuda, .name = "f", .device_function = true};
    CHECK(run_in_shim(generate(parse_formula(formula), options), std::string(own_kernel)) == 0);
  }
}

}  // namespace
}  // namespace volute::test
