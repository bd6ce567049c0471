#include "runtime/peers/mkl.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <string>

#include "formula/spl/transforms.hpp"
#include "runtime/peers/strides.hpp"
#include "runtime/toolchain/shared_library.hpp"

namespace volute {
namespace {

// Values of MKL's interface.
namespace dfti {
constexpr int count = 7;
constexpr int conjugate_even_storage = 10;
constexpr int placement = 11;
constexpr int input_strides = 12;
constexpr int output_strides = 13;
constexpr int input_distance = 14;
constexpr int output_distance = 15;
constexpr int thread_limit = 27;
constexpr int complex = 32;
constexpr int real = 33;
constexpr int complex_complex = 39;
constexpr int not_in_place = 44;
constexpr int gnu_openmp = 3;
constexpr int up_to_sse4 = 0;
constexpr int up_to_avx2 = 2;

struct Version {
  std::array<int, 4> numbers;
  const char* status;
  const char* build;
  const char* processor;
  const char* platform;
};
}  // namespace dfti

using Status = long;

std::optional<SharedLibrary> load_mkl(const Isa& isa) {
  const char* root = std::getenv("MKLROOT");
  std::optional<SharedLibrary> library = SharedLibrary::find(
      "mkl_rt", {"", "2", "3"}, root != nullptr ? std::string(root) + "/lib" : "");
  if (!library) return std::nullopt;
  // Two OpenMP runtimes in one process would spin against each other.
  library->function<int(int)>("MKL_Set_Threading_Layer")(dfti::gnu_openmp);
  if (isa.vector_bytes < 64) {
    library->call<int>("MKL_Enable_Instructions",
                       isa.vector_bytes == 32 ? dfti::up_to_avx2 : dfti::up_to_sse4);
  }
  return library;
}

/// Empty if MKL refuses.
std::shared_ptr<void> new_descriptor(const SharedLibrary& mkl, const spl::Transform& transform,
                                     Precision precision) {
  const std::string name = "DftiCreateDescriptor_" + std::string(info_of(precision).letter);
  const int domain = is_real_dft(transform.family) ? dfti::real : dfti::complex;
  const std::vector<Size>& extents = transform.extents;
  void* handle = nullptr;
  const Status status =
      extents.size() == 1
          ? mkl.function<Status(void**, int, Size)>(name + "_1d")(&handle, domain, extents[0])
          : mkl.function<Status(void**, int, Size, const Size*)>(name + "_md")(
                &handle, domain, count_of(extents), extents.data());
  if (status != 0) return nullptr;
  return {handle, [release = mkl.function<Status(void**)>("DftiFreeDescriptor")](void* each) {
            release(&each);
          }};
}

/// Whether MKL takes the layout.
bool commit(const SharedLibrary& mkl, void* descriptor, const spl::Transform& transform,
            const Arrays& arrays, Size threads) {
  bool taken = arrays.in.loops.size() == 1 && arrays.in.origin == 0 && arrays.out.origin == 0;
  const auto set = [&](int parameter, auto value) {
    taken = taken && mkl.function<Status(void*, int, ...)>("DftiSetValue")(descriptor, parameter,
                                                                           value) == 0;
  };
  const auto set_side = [&](int strides_parameter, int distance_parameter, const ArrayMap& map,
                            std::vector<Size> strides) {
    strides.insert(strides.begin(), 0);  // the offset of the first value
    set(strides_parameter, strides.data());
    set(distance_parameter, map.distance() / map.value_length());
  };
  if (!arrays.in_place) set(dfti::placement, dfti::not_in_place);
  if (is_real_dft(transform.family)) set(dfti::conjugate_even_storage, dfti::complex_complex);
  set(dfti::count, arrays.in.transforms());
  set(dfti::thread_limit, threads);
  const auto [in, out] = strides_of(transform, arrays);
  set_side(dfti::input_strides, dfti::input_distance, arrays.in, in);
  set_side(dfti::output_strides, dfti::output_distance, arrays.out, out);
  return taken && mkl.function<Status(void*)>("DftiCommitDescriptor")(descriptor) == 0;
}

}  // namespace

std::optional<PeerPlan> mkl_plan(const PeerRequest& request) {
  const auto& [transform, arrays, target, pointers] = request;
  if (transform.family > Family::Irdft || arrays.in.split || arrays.out.split) return std::nullopt;
  const std::optional<SharedLibrary> mkl = load_mkl(*target.isa);
  const std::shared_ptr<void> descriptor =
      mkl ? new_descriptor(*mkl, transform, target.precision) : nullptr;
  if (!mkl || !descriptor || !commit(*mkl, descriptor.get(), transform, arrays, target.threads))
    return std::nullopt;

  const bool forward = transform.family == Family::Dft || transform.family == Family::Rdft;
  auto* const compute = mkl->function<Status(void*, void*, ...)>(forward ? "DftiComputeForward"
                                                                         : "DftiComputeBackward");
  dfti::Version version{};
  mkl->call<void>("MKL_Get_Version", &version);
  return PeerPlan{
      [descriptor, compute, in = pointers[0], out = pointers[1]](Size times) {
        void* const handle = descriptor.get();
        for (Size i = 0; i < times; ++i) compute(handle, in, out);
      },
      fmt::format("{}.{}, {}", version.numbers[0], version.numbers[2], version.processor)};
}

}  // namespace volute
