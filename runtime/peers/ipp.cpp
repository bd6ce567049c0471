#include "runtime/peers/ipp.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstdint>

#include "formula/spl/transforms.hpp"
#include "os/processes.hpp"
#include "runtime/toolchain/shared_library.hpp"
#include "runtime/verify/host_array.hpp"

namespace volute {
namespace {

// Values and types of IPP's interface.
namespace ipp {
constexpr int unscaled = 8;
constexpr int no_hint = 0;
/// The sets of features that select its code for SSE4.2, AVX2 and AVX-512.
constexpr std::uint64_t y8 = 0x80cdf, l9 = y8 | 0x7e320, k0 = l9 | 0x207300000;

struct Extents {
  int width;
  int height;
};

struct Version {
  std::array<int, 4> numbers;
  std::array<char, 4> processor;
  const char* name;
  const char* text;
};
}  // namespace ipp

/// IPP asks the loader for more of its libraries, so the path of these would not be enough.
std::optional<SharedLibrary> open_ipp(const std::string& part) {
  return SharedLibrary::find("ipp" + part, {"", "12", "11"});
}

/// IPP ends the process if it does not find its code for this processor, so a child tries first.
bool is_usable() {
  constexpr unsigned patience_seconds = 30;
  return open_ipp("core") &&
         os::run_in_isolation([] { return open_ipp("s") ? 0 : 1; }, patience_seconds) == 0;
}

/// What IPP calls a specification, which holds the tables, and the scratch of one call.
struct Prepared {
  HostArray memory;
  HostArray scratch;
  void* specification;
};

/// Every kind of transform has one function for its sizes and one that fills its memory. `fill`
/// takes the address of the specification, that memory and some for its own use.
template <class Measure, class Fill>
std::optional<Prepared> prepare(const Measure& measure, const Fill& fill) {
  int kept = 0, passing = 0, scratch = 0;
  if (measure(&kept, &passing, &scratch) != 0) return std::nullopt;
  Prepared prepared{HostArray::scratch(kept), HostArray::scratch(scratch), nullptr};
  prepared.specification = prepared.memory.data();
  if (fill(&prepared.specification, prepared.memory.data(), HostArray::scratch(passing).data()) !=
      0)
    return std::nullopt;
  return prepared;
}

/// `compute` takes an input, an output, the specification and the scratch.
template <class Compute>
std::optional<Contender> over_batch(const PeerRequest& request, std::optional<Prepared> prepared,
                                    Compute compute) {
  if (!prepared) return std::nullopt;
  const Size real = bytes_of(request.target.precision);
  const Dimension in = request.arrays.in.loops.back(), out = request.arrays.out.loops.back();
  return [=, prepared = *prepared, x = static_cast<char*>(request.pointers[0]),
          y = static_cast<char*>(request.pointers[1])](Size times) {
    void* const specification = prepared.specification;
    void* const scratch = prepared.scratch.data();
    for (Size i = 0; i < times; ++i) {
      for (Size each = 0; each < in.extent; ++each)
        compute(x + each * in.stride * real, y + each * out.stride * real, specification, scratch);
    }
  };
}

std::string direction_of(Family family) {
  return family == Family::Dft || family == Family::Rdft || family == Family::Dct2 ? "Fwd" : "Inv";
}

bool is_dct(Family family) { return family == Family::Dct2 || family == Family::Dct3; }

bool has_family(Family family) {
  return family == Family::Dft || family == Family::Idft || is_real_dft(family) || is_dct(family);
}

int order_of(int n) { return std::countr_zero(static_cast<unsigned>(n)); }

std::optional<Contender> signal_plan(const SharedLibrary& library, const PeerRequest& request) {
  using Compute = int(const void*, void*, void*, void*);
  const Family family = request.transform.family;
  const auto n = static_cast<int>(request.transform.extents[0]);
  const std::string reals = request.target.precision == Precision::F64 ? "64f" : "32f";
  if (is_dct(family)) {
    const std::string stem = "ippsDCT" + direction_of(family);
    return over_batch(request,
                      prepare(
                          [&](auto... sizes) {
                            return library.call<int>(stem + "GetSize_" + reals, n, ipp::no_hint,
                                                     sizes...);
                          },
                          [&](void** made, void* kept, void* passing) {
                            return library.call<int>(stem + "Init_" + reals, made, n, ipp::no_hint,
                                                     kept, passing);
                          }),
                      library.function<Compute>(stem + '_' + reals));
  }
  const bool radix_two = n == 1 << order_of(n), real = is_real_dft(family);
  const std::string stem = radix_two ? "ippsFFT" : "ippsDFT", type = reals + (real ? "" : "c");
  const std::string ending = (real ? "_R_" : "_C_") + type;
  const char* sides = !real ? "CToC" : family == Family::Rdft ? "RToCCS" : "CCSToR";
  return over_batch(
      request,
      prepare(
          [&](auto... sizes) {
            return library.call<int>(stem + "GetSize" + ending, radix_two ? order_of(n) : n,
                                     ipp::unscaled, ipp::no_hint, sizes...);
          },
          [&](void** made, void* kept, void* passing) {
            return radix_two ? library.call<int>(stem + "Init" + ending, made, order_of(n),
                                                 ipp::unscaled, ipp::no_hint, kept, passing)
                             : library.call<int>(stem + "Init" + ending, n, ipp::unscaled,
                                                 ipp::no_hint, kept, passing);
          }),
      library.function<Compute>(
          fmt::format("{}{}_{}_{}", stem, direction_of(family), sides, type)));
}

std::optional<Contender> image_plan(const SharedLibrary& library, const PeerRequest& request) {
  const Family family = request.transform.family;
  const ipp::Extents extents{static_cast<int>(request.transform.extents[1]),
                             static_cast<int>(request.transform.extents[0])};
  const auto with_rows = [&](const std::string& name) {
    return [compute = library.function<int(const void*, int, void*, int, void*, void*)>(name),
            row = extents.width * (is_dct(family) ? 4 : 8)](const void* x, void* y, void* tables,
                                                            void* scratch) {
      compute(x, row, y, row, tables, scratch);
    };
  };
  const std::string direction = direction_of(family);
  if (is_dct(family)) {
    const std::string stem = "ippiDCT" + direction;
    const std::optional<Prepared> prepared = prepare(
        [&](auto... sizes) { return library.call<int>(stem + "GetSize_32f", extents, sizes...); },
        [&](void**, void* kept, void* passing) {
          return library.call<int>(stem + "Init_32f", kept, extents, passing);
        });
    if (extents.width != 8 || extents.height != 8)
      return over_batch(request, prepared, with_rows(stem + "_32f_C1R"));
    auto* const block =
        library.function<int(const void*, void*)>("ippiDCT8x8" + direction + "_32f_C1");
    return over_batch(request, prepared,
                      [=](const void* x, void* y, void*, void*) { block(x, y); });
  }
  // Its FFT takes the exponents of two where its DFT takes the extents.
  const auto plan = [&](const std::string& stem, auto... shape) {
    return over_batch(request,
                      prepare(
                          [&](auto... sizes) {
                            return library.call<int>(stem + "GetSize_C_32fc", shape...,
                                                     ipp::unscaled, ipp::no_hint, sizes...);
                          },
                          [&](void**, void* kept, void* passing) {
                            return library.call<int>(stem + "Init_C_32fc", shape..., ipp::unscaled,
                                                     ipp::no_hint, kept, passing);
                          }),
                      with_rows(stem + direction + "_CToC_32fc_C1R"));
  };
  const int across = order_of(extents.width), down = order_of(extents.height);
  return points_of(request.transform) == Size{1} << (across + down) ? plan("ippiFFT", across, down)
                                                                    : plan("ippiDFT", extents);
}

/// Whether each transform is contiguous, and one loop goes through the batch.
bool is_contiguous(ArrayMap map) {
  map.loops.back().extent = 1;
  return map.loops.size() == 1 && map.is_contiguous();
}

}  // namespace

std::optional<PeerPlan> ipp_plan(const PeerRequest& request) {
  const auto& [transform, arrays, target, pointers] = request;
  const bool signal = transform.extents.size() == 1;
  const bool image = transform.extents.size() == 2 && target.precision == Precision::F32 &&
                     !is_real_dft(transform.family);
  if (!has_family(transform.family) || !(signal || image) || arrays.in_place ||
      !is_contiguous(arrays.in) || !is_contiguous(arrays.out))
    return std::nullopt;

  static const bool usable = is_usable();
  if (!usable) return std::nullopt;
  const std::optional<SharedLibrary> core = open_ipp("core");
  const std::optional<SharedLibrary> signals = core ? open_ipp("s") : std::nullopt;
  const std::optional<SharedLibrary> library = signals && image ? open_ipp("i") : signals;
  if (!core || !library) return std::nullopt;
  const Size width = target.isa->vector_bytes;
  // A positive status warns of a feature that the processor lacks, which IPP then leaves out.
  if (core->call<int>("ippSetCpuFeatures", width == 64   ? ipp::k0
                                           : width == 32 ? ipp::l9
                                                         : ipp::y8) < 0)
    return std::nullopt;

  const std::optional<Contender> run =
      signal ? signal_plan(*library, request) : image_plan(*library, request);
  if (!run) return std::nullopt;
  const auto* version =
      library->call<const ipp::Version*>(signal ? "ippsGetLibVersion" : "ippiGetLibVersion");
  return PeerPlan{*run, fmt::format("{}, {}", version->text, version->name),
                  is_dct(transform.family) ? Norm::Ortho : Norm::None};
}

}  // namespace volute
