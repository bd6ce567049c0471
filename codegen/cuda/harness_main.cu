// What follows is the same in every harness.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace volute_harness {

using Contender = std::function<void()>;

void require(int status, const char* what) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "error: %s: %s\n", what, cudaGetErrorString((cudaError_t)status));
  std::exit(status == cudaErrorMemoryAllocation ? 3 : 1);
}

/// The entries of a run-time diagonal, which stay on the device.
const Real* stand_in(unsigned long long start, size_t reals) {
  static std::map<unsigned long long, Real*> known;
  Real*& device = known[start];
  if (device != nullptr) return device;
  std::vector<Real> entries(reals);
  for (size_t i = 0; i < reals; ++i) entries[i] = (Real)volute_sketch_input(start + i);
  require(cudaMalloc((void**)&device, reals * sizeof(Real)), "cannot allocate a diagonal");
  require(cudaMemcpy(device, entries.data(), reals * sizeof(Real), cudaMemcpyHostToDevice),
          "cannot copy");
  require(cudaDeviceSynchronize(), "cannot copy");
  return device;
}

size_t reals_of(const Side& side) { return side.rows * side.columns * side.parts; }

/// Where a real of a transform lies in its array.
size_t place_of(const Side& side, size_t transform, size_t real) {
  const size_t value = real / side.parts;
  return transform * side.distance + value / side.columns * side.row_stride +
         value % side.columns * side.column_stride + (side.arrays == 1 ? real % side.parts : 0);
}

size_t length_of(const Side& side, size_t batch) {
  return place_of(side, batch - 1, reals_of(side) - 1) + 1;
}

size_t bytes_of(const Side& side) { return reals_of(side) * volute_sketch_bytes(side.type); }

/// The sum of that or of reals_of() over the inputs.
size_t for_all_inputs(size_t (*measure)(const Side&)) {
  size_t total = 0;
  for (const Side& side : in_sides) total += measure(side);
  return total;
}

/// Transforms take the sketched inputs in turn, each time with another exact factor, so that a
/// result in the wrong place is seen.
double factor_of(size_t transform) {
  if (!scales_exactly) return 1;
  const int turn = (int)(transform / inputs % 7);
  return std::ldexp(turn % 2 != 0 ? -1.0 : 1.0, turn - 3);
}

/// Where inputs overlap, only some can be intact.
bool is_judged(size_t transform) { return transform % inputs_period < inputs_apart; }

/// The device memory of one call. All that holds no input starts with all bits set, which is a NaN.
/// An awkward one starts one real past an aligned address, has a stream of its own, and brings no
/// scratch.
class Batch {
 public:
  explicit Batch(size_t count, bool awkward = false) : count_(count), awkward_(awkward) {
    for (const Side& side : in_sides) add_arrays(side);
    first_out_ = starts_.size();
    if (in_place) {
      starts_.resize(2 * first_out_);
      std::copy_n(starts_.begin(), first_out_, starts_.begin() + first_out_);
    } else {
      add_arrays(out_side);
    }
    for (const bool judged : {false, true}) {
      for (size_t i = 0; i < count; ++i) {
        if (is_judged(i) == judged) put_input(i);
      }
    }
    require(cudaMalloc((void**)&memory_, before_.size()), "cannot allocate the arrays");
    require(cudaMalloc(&work_, work_bytes(count) + 1), "cannot allocate the scratch");
    require(cudaMemcpy(memory_, before_.data(), before_.size(), cudaMemcpyHostToDevice),
            "cannot copy");
    require(cudaDeviceSynchronize(), "cannot copy");
  }
  Batch(const Batch&) = delete;
  ~Batch() {
    cudaFree(memory_);
    cudaFree(work_);
  }

  char* in() const { return memory_ + starts_[0]; }
  char* out() const { return memory_ + starts_[first_out_]; }

  void run() const {
    std::vector<char*> arrays;
    for (const size_t start : starts_) arrays.push_back(memory_ + start);
    if (!awkward_) return require(transform(arrays.data(), count_, work_), "the transform failed");
    cudaStream_t stream;
    require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cannot make a stream");
    require(transform_on(arrays.data(), count_, stream), "the transform failed");
    require(cudaStreamSynchronize(stream), "the run failed");
    cudaStreamDestroy(stream);
  }

  /// The relative error of one run, which is infinite if it writes where it must not.
  double error() const {
    run();
    std::vector<char> after(before_.size());
    require(cudaMemcpy(after.data(), memory_, after.size(), cudaMemcpyDeviceToHost),
            "the run failed");
    const size_t reals = reals_of(out_side), used = std::min<size_t>(reals, sketch_sums);
    double errors = 0, sizes = 0;
    for (size_t i = 0; i < count_; ++i) {
      const size_t first = i % inputs * reals;
      std::vector<double> sums(sketch[first], sketch[first] + 2 * used);
      for (size_t real = 0; real < reals; ++real) {
        const size_t size = volute_sketch_bytes(out_side.type),
                     at = starts_[first_out_ + real % out_side.arrays] +
                          size * place_of(out_side, i, real);
        const double value = volute_sketch_get(&after[at], out_side.type, 0);
        volute_sketch_add(&sums[2 * (real % used)],
                          -volute_sketch_sign(first + real) * value / result_unit / factor_of(i));
        std::memcpy(&after[at], &before_[at], size);
      }
      if (!is_judged(i)) continue;
      for (size_t k = 0; k < used; ++k) errors += std::pow(sums[2 * k] + sums[2 * k + 1], 2);
      sizes += std::pow(sizes_of_results[i % inputs][0], 2);
    }
    if (after != before_ || std::isnan(errors)) return INFINITY;
    return errors == 0 ? 0 : std::sqrt(errors / sizes);
  }

 private:
  void add_arrays(const Side& side) {
    const size_t real = volute_sketch_bytes(side.type),
                 reals =
                     std::max(length_of(side, count_), in_place ? length_of(out_side, count_) : 0);
    for (size_t array = 0; array < side.arrays; ++array) {
      starts_.push_back(before_.size() + (awkward_ ? real : 0));
      before_.resize((starts_.back() + reals * real + 255) / 256 * 256, -1);
    }
  }

  void put_input(size_t transform) {
    size_t number = transform % inputs * for_all_inputs(reals_of), first = 0;
    for (const Side& side : in_sides) {
      for (size_t real = 0; real < reals_of(side); ++real) {
        const double value =
            volute_sketch_value(volute_sketch_input(number++), input_scale, input_step, positive);
        volute_sketch_put(&before_[starts_[first + real % side.arrays]], side.type,
                          place_of(side, transform, real), value * factor_of(transform));
      }
      first += side.arrays;
    }
  }

  size_t count_;
  bool awkward_;
  /// The byte at which each array starts, and the number of the output's first.
  std::vector<size_t> starts_;
  size_t first_out_ = 0;
  std::vector<char> before_;
  char* memory_ = nullptr;
  void* work_ = nullptr;
};

/// Nothing if cuFFT cannot run the transform.
Contender cufft_on(const Batch& batch, size_t count) {
#if defined(PEER_TYPE) && !defined(VOLUTE_NO_CUFFT)
  const Side& in_side = in_sides[0];
  long long extents[] = {PEER_EXTENTS}, from[] = {PEER_IN_EMBED}, to[] = {PEER_OUT_EMBED};
  cufftHandle plan;
  size_t scratch;
  if (cufftCreate(&plan) == CUFFT_SUCCESS &&
      cufftMakePlanMany64(plan, (int)(sizeof extents / sizeof *extents), extents, from,
                          in_side.column_stride / in_side.parts, in_side.distance / in_side.parts,
                          to, out_side.column_stride / out_side.parts,
                          out_side.distance / out_side.parts, PEER_TYPE, (long long)count,
                          &scratch) == CUFFT_SUCCESS &&
      cufftXtExec(plan, batch.in(), batch.out(), PEER_DIRECTION) == CUFFT_SUCCESS)
    return [plan, &batch] { cufftXtExec(plan, batch.in(), batch.out(), PEER_DIRECTION); };
#endif
  (void)batch;
  (void)count;
  return nullptr;
}

/// The contenders alternate, and each one's fastest round counts.
std::vector<double> race(const std::vector<Contender>& contenders) {
  constexpr int rounds = 30, runs = 3;
  std::vector<double> best(contenders.size(), INFINITY);
  cudaEvent_t begin, end;
  require(cudaEventCreate(&begin), "cannot make an event");
  require(cudaEventCreate(&end), "cannot make an event");
  for (int round = 0; round < rounds; ++round) {
    for (size_t i = 0; i < contenders.size(); ++i) {
      if (!contenders[i]) continue;
      float milliseconds = 0;
      contenders[i]();
      require(cudaEventRecord(begin, 0), "cannot record an event");
      for (int run = 0; run < runs; ++run) contenders[i]();
      require(cudaEventRecord(end, 0), "cannot record an event");
      require(cudaEventSynchronize(end), "a timed run failed");
      require(cudaEventElapsedTime(&milliseconds, begin, end), "cannot read the events");
      best[i] = std::min(best[i], milliseconds / 1e3 / runs);
    }
  }
  return best;
}

/// As the last fields of the report.
std::string times_of(const Batch& batch, size_t count) {
  // A copy that reads and writes as many bytes as the transform has to.
  const size_t bytes = count * (for_all_inputs(bytes_of) + bytes_of(out_side)) / 2;
  char* spare = nullptr;
  require(cudaMalloc((void**)&spare, 2 * bytes), "cannot allocate the arrays of the copy");
  require(cudaMemset(spare, 1, 2 * bytes), "cannot fill the arrays of the copy");
  const Contender copy = [&] {
    require(cudaMemcpyAsync(spare + bytes, spare, bytes, cudaMemcpyDeviceToDevice, 0),
            "cannot copy");
  };
  const Contender peer = cufft_on(batch, count);
  const std::vector<double> times = race({[&] { batch.run(); }, copy, peer});
  cudaFree(spare);
  std::ostringstream fields;
  fields << ", \"batch\": " << count << ", \"seconds\": " << times[0]
         << ", \"copy_seconds\": " << times[1];
  if (peer) fields << ", \"cufft_seconds\": " << times[2];
  return fields.str();
}

/// Enough transforms to be far past the GPU's cache.
size_t usual_batch() {
  const size_t reals =
      std::max({for_all_inputs(reals_of), in_sides[0].distance, out_side.distance});
  return std::min(most_batch, std::max<size_t>(1, ((size_t)256 << 20) / sizeof(Real) / reals));
}

int run(int argc, char** argv) {
  const std::string argument = argc > 1 ? argv[1] : "";
  const bool timed = argument != "--check";
  size_t count = timed_batch > 0 ? timed_batch : usual_batch();
  char* end = nullptr;
  if (timed && argc > 1) count = std::strtoull(argv[1], &end, 10);
  if (argc > 2 || (end != nullptr && *end != '\0') || count < 1 || count > most_batch) {
    std::fprintf(stderr, "usage: %s [--check | BATCH], with a batch from 1 to %zu\n", argv[0],
                 most_batch);
    return 2;
  }
  int devices = 0;
  cudaDeviceProp properties;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    std::fprintf(stderr, "error: found no GPU\n");
    return 3;
  }
  require(cudaGetDeviceProperties(&properties, 0), "cannot ask for the GPU's name");

  double error = std::max(Batch(ragged_batch).error(), Batch(ragged_batch, true).error());
  const Batch large(timed ? count : 1);
  if (timed) error = std::max(error, large.error());
  const bool passed = error <= bound;
  const std::string times = passed && timed ? times_of(large, count) : "";
  std::printf(
      "{\"name\": \"%s\", \"gpu\": \"%s\", \"error\": %.3g, \"bound\": %.3g, \"passed\": %s%s}\n",
      subject, properties.name, std::min(error, 1e300), bound, passed ? "true" : "false",
      times.c_str());
  return passed ? 0 : 1;
}

}  // namespace volute_harness

int main(int argc, char** argv) { return volute_harness::run(argc, argv); }
