#include "python/plan.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>

#include "python/parts.hpp"
#include "python/unlocked.hpp"
#include "runtime/jit/team.hpp"
#include "runtime/toolchain/spread.hpp"

namespace volute::python {
namespace {

/// A shorter call keeps the GIL, which may take milliseconds to get back.
constexpr npy_intp fewest_unlocked_values = 2048;

using Pointers = std::array<void*, 2 + max_run_time_diagonals>;

Plan::Pass pass_from(const Argument& pass) {
  const auto number = [&](const char* name) { return pass.attribute(name).integer(); };
  const auto code = pass.attribute("code").handle<CompiledFunction>();
  std::vector<Plan::Loop> loops;
  npy_intp trips = 1;
  for (const Argument& loop : pass.attribute("loops").items()) {
    const std::vector<Py_ssize_t> numbers = loop.integers();
    loops.push_back({numbers.at(0), numbers.at(1), numbers.at(2)});
    trips *= loops.back().extent;
  }
  if (loops.empty()) loops.push_back({1, 0, 0});
  return {
      .code = code,
      .function = code.address<void>(keeps_scratch(code) ? "" : "_work"),
      .work_bytes = keeps_scratch(code) ? 0 : ceil_div(code.work_bytes(), line_bytes) * line_bytes,
      .loops = std::move(loops),
      .trips = trips,
      .threads = number("threads"),
      .reads_output = number("reads_output") != 0,
      .in_offset = number("in_offset"),
      .out_offset = number("out_offset"),
      .in_ahead = number("in_ahead"),
      .out_ahead = number("out_ahead")};
}

/// The two streams go side by side, which keeps more lines on their way.
void prefetch_trip(const Plan::Pass& pass, const char* in, const char* out) {
  // GCC takes a function that only prefetches for one without effects, and drops its calls.
  __asm__ __volatile__("");
  for (npy_intp byte = 0; byte < std::max(pass.in_ahead, pass.out_ahead); byte += line_bytes) {
    if (byte < pass.in_ahead) __builtin_prefetch(in + byte, 0, 2);
    if (byte < pass.out_ahead) __builtin_prefetch(out + byte, 0, 2);
  }
}

/// Runs the trips from `first` up to `end`, and gives whether every call succeeded.
template <class Call>
bool run_trips(const Plan::Pass& pass, npy_intp first, npy_intp end, char* in, char* out,
               const Call& call) {
  const Plan::Loop inner = pass.loops.back();
  while (first < end) {
    char *x = in + pass.in_offset, *y = out + pass.out_offset;
    npy_intp rest = first;
    for (auto loop = pass.loops.rbegin(); rest > 0; rest /= loop++->extent) {
      x += rest % loop->extent * loop->in_stride;
      y += rest % loop->extent * loop->out_stride;
    }
    const npy_intp count = std::min(end - first, inner.extent - first % inner.extent);
    for (npy_intp i = 0; i < count; ++i) {
      if (i + 1 < count)
        prefetch_trip(pass, x + (i + 1) * inner.in_stride, y + (i + 1) * inner.out_stride);
      if (call(x + i * inner.in_stride, y + i * inner.out_stride) != 0) return false;
    }
    first += count;
  }
  return true;
}

/// One pass over some arrays, as a job for threads.
struct Shares {
  const Plan::Pass& pass;
  std::span<void* const> pointers;
  char* work;
  std::atomic<bool> has_failed = false;

  void run(Size share) {
    char* const own = work + share * pass.work_bytes;
    const bool done = spread(pointers, [&](void* in, void* out, auto... diagonals) {
      const auto call = [&](void* x, void* y) {
        using Keeping = int(void*, void*, decltype(diagonals)...);
        using Taking = void(void*, void*, decltype(diagonals)..., void*);
        if (pass.work_bytes == 0)
          return reinterpret_cast<Keeping*>(pass.function)(x, y, diagonals...);
        reinterpret_cast<Taking*>(pass.function)(x, y, diagonals..., own);
        return 0;
      };
      return run_trips(
          pass, pass.trips * share / pass.threads, pass.trips * (share + 1) / pass.threads,
          static_cast<char*>(pass.reads_output ? out : in), static_cast<char*>(out), call);
    });
    if (!done) has_failed = true;
  }
};

Object make_plan(const Argument& description) { return capsule_of(Plan(description)); }

Object run_plan(const Argument& plan, const Argument& operands) {
  const std::vector<Argument> given = operands.items();
  std::vector<PyArrayObject*> arrays;
  arrays.reserve(given.size());
  for (const Argument& each : given) arrays.push_back(as_stored_array(each.get()));
  Object output = value_in<Plan>(plan.get()).run(arrays);
  return output ? std::move(output) : none();
}

}  // namespace

Plan::Plan(const Argument& description)
    : shape_(description.attribute("shape").integers()),
      strides_(description.attribute("strides").integers()),
      type_(static_cast<int>(description.attribute("dtype").attribute("num").integer())) {
  for (const Argument& pass : description.attribute("passes").items())
    passes_.push_back(pass_from(pass));
  for (const Pass& pass : passes_)
    work_bytes_ = std::max(work_bytes_, pass.threads * pass.work_bytes);
}

Object Plan::run(std::span<PyArrayObject* const> operands) const {
  Object result = operands[1] != nullptr ? borrowed(reinterpret_cast<PyObject*>(operands[1]))
                                         : new_array(shape_, strides_, type_);
  auto* const output = reinterpret_cast<PyArrayObject*>(result.get());
  Pointers pointers;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (i != 1 && operands[1] != nullptr && may_overlap(operands[i], output)) return nullptr;
    pointers.at(i) = PyArray_DATA(i == 1 ? output : operands[i]);
  }

  const Object scratch = work_bytes_ > 0
                             ? new_array({&work_bytes_, 1}, std::array<npy_intp, 1>{1}, NPY_BYTE)
                             : nullptr;
  char* const work =
      scratch ? PyArray_BYTES(reinterpret_cast<PyArrayObject*>(scratch.get())) : nullptr;
  std::optional<Unlocked> unlocked;
  if (std::max(values_of(shape_), values_of(shape_of(operands[0]))) >= fewest_unlocked_values)
    unlocked.emplace();
  for (const Pass& pass : passes_) {
    Shares shares{pass, std::span(pointers).first(operands.size()), work};
    jit::run_shares(
        pass.threads, pass.threads,
        [](void* own, Size share) { static_cast<Shares*>(own)->run(share); }, &shares);
    if (shares.has_failed) throw std::bad_alloc();
  }
  return result;
}

void define_plans(PyObject* module) {
  define<make_plan>(module, "plan");
  define<run_plan>(module, "run");
}

}  // namespace volute::python
