#include "fftw/library/planner.hpp"

#include <fftw3.h>

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <mutex>

#include "driver/choose.hpp"
#include "fftw/library/effort.hpp"
#include "fftw/library/kernel.hpp"
#include "fftw/library/refusals.hpp"
#include "fftw/library/wisdom_store.hpp"
#include "fftw/problems.hpp"
#include "fftw/recording.hpp"
#include "formula/error.hpp"
#include "os/threads.hpp"
#include "runtime/code_cache.hpp"

namespace volute::fftw {
namespace {

using SharedKernel = std::shared_ptr<const Kernel>;

constexpr CacheLimits kept_kernels{256, Size{64} << 20, Size{64} << 20};

struct State {
  Precision precision;
  int threads = 1;
  double time_limit = FFTW_NO_TIMELIMIT;
  WisdomStore wisdom{};
  /// It rises when wisdom is imported or forgotten, after which a kernel may not be the wisdom's.
  Size wisdom_revision = 0;
  CodeCache<Kernel> kernels{kept_kernels};
};

/// It guards both states, and is never held while code is made or a program's function runs.
constinit std::mutex lock;

/// A program's constructors and destructors may plan too, so the states are made at their first use
/// and are never destroyed.
State& state_for(std::size_t real_bytes) {
  static auto* const states = [] {
    all_isas();  // Its first use takes a lock, which a fork could copy later.
    auto* const both = new std::array<State, 2>{{{Precision::F32}, {Precision::F64}}};
    os::watch_forks({[] { lock.lock(); }, [] { lock.unlock(); }, [] { lock.unlock(); }});
    return both;
  }();
  return (*states)[real_bytes == sizeof(double) ? 1 : 0];
}

template <class Action>
auto with_state(std::size_t real_bytes, Action action) {
  const std::lock_guard guard(lock);
  return action(state_for(real_bytes));
}

/// A program may trap floating-point exceptions, or have another rounding. Planning has neither.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;
  ~DefaultFloatingPoint() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
};

/// Gives what `action` does, or zero if that throws.
template <class Action>
auto without_exceptions(Action action) noexcept -> decltype(action()) {
  try {
    return action();
  } catch (const Unavailable& error) {
    std::fprintf(stderr, "volute: %s\n", error.what());
  } catch (const std::logic_error& error) {
    std::fprintf(stderr, "volute: internal error: %s\n", error.what());
  } catch (...) {
    // Bad input and a lack of memory are what FFTW's interface reports with its result.
  }
  return decltype(action())();
}

/// Different requests have different texts.
std::string text_of(const volute_problem& problem, int threads) {
  std::vector<Size> numbers{threads, problem.split, problem.in_place};
  for (const volute_dim& dim : std::span(problem.dims, problem.count))
    numbers.insert(numbers.end(), {dim.kind, dim.n, dim.strides[0], dim.strides[1]});
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Size)};
}

/// A manifest that cannot be written is no reason to stop the program.
void record_if_asked(const Specification& specification, Precision precision) try {
  if (const char* manifest = secure_getenv(record_variable); manifest != nullptr && *manifest != 0)
    record(manifest, specification, precision);
} catch (const Error& error) {
  std::fprintf(stderr, "volute: a plan was not recorded: %s\n", error.what());
}

struct Request {
  std::size_t real_bytes;
  Precision precision;
  int threads;
  Effort effort;
  bool needs_wisdom;
  std::string text;
};

/// Null if it needs wisdom and there is none.
SharedKernel new_kernel(const Specification& specification, const Request& request) {
  const Options options =
      options_for(specification, request.precision, std::min<Size>(request.threads, max_threads));
  const Problem problem = problem_for(specification.formula, options);
  Size revision = 0;
  const std::optional<WisdomEntry> known = with_state(request.real_bytes, [&](const State& state) {
    revision = state.wisdom_revision;
    const WisdomEntry* const entry = state.wisdom.find(problem, request.effort);
    return entry != nullptr ? std::optional(*entry) : std::nullopt;
  });
  std::optional<PlannedKernel> planned;
  try {
    if (known) planned = plan_kernel(specification.formula, options, request.effort, known);
  } catch (const BadInput&) {
    // Wisdom that does not fit is as good as none.
  }
  if (!planned && request.needs_wisdom) return nullptr;
  const bool is_new = !planned;
  if (is_new) planned = plan_kernel(specification.formula, options, request.effort, std::nullopt);
  record_if_asked(specification, request.precision);

  planned->kernel.wisdom_revision = revision;
  auto kernel = std::make_shared<const Kernel>(std::move(planned->kernel));
  with_state(request.real_bytes, [&](State& state) {
    // Another thread may have found better meanwhile.
    if (is_new && !known && state.wisdom.find(problem, request.effort) != nullptr) return;
    if (is_new) state.wisdom.put(std::move(planned->wisdom));
    state.kernels.remember(request.text, kernel, kernel->bytes);
  });
  return kernel;
}

}  // namespace

Planner::Outcome Planner::plan(const volute_problem& problem, unsigned flags,
                               volute_code& code) const noexcept {
  Outcome outcome = Outcome::Failed;
  without_exceptions([&] {
    Request request{real_bytes_};
    SharedKernel kernel = with_state(real_bytes_, [&](State& state) {
      request = {real_bytes_,
                 state.precision,
                 state.threads,
                 effort_of(flags, state.time_limit),
                 (flags & FFTW_WISDOM_ONLY) != 0,
                 text_of(problem, state.threads)};
      const SharedKernel known = state.kernels.recall(request.text);
      return known && known->wisdom_revision == state.wisdom_revision &&
                     known->effort.covers(request.effort)
                 ? known
                 : nullptr;
    });
    if (!kernel) {
      const DefaultFloatingPoint environment;
      const Specification specification = specification_of(problem);
      if (outputs_overlap(specification.formula, specification.layout)) {
        outcome = Outcome::OutputsOverlap;
        return;
      }
      kernel = new_kernel(specification, request);
    }
    if (!kernel) return;
    code = kernel->code;
    code.name = kernel->command.c_str();
    code.owner = hold(&kernel);
    if (code.owner != nullptr) outcome = Outcome::Planned;
  });
  return outcome;
}

bool Planner::takes(const volute_problem& problem, unsigned flags) noexcept {
  return without_exceptions([&] { return !fftw_refuses(problem, flags); });
}

void* Planner::hold(void* owner) noexcept {
  return new (std::nothrow) SharedKernel(*static_cast<SharedKernel*>(owner));
}

void Planner::release(void* owner) noexcept { delete static_cast<SharedKernel*>(owner); }

void Planner::set_time_limit(double seconds) const noexcept {
  without_exceptions(
      [&] { with_state(real_bytes_, [&](State& state) { state.time_limit = seconds; }); });
}

void Planner::set_threads(int threads) const noexcept {
  without_exceptions([&] {
    with_state(real_bytes_, [&](State& state) { state.threads = std::max(threads, 1); });
  });
}

int Planner::threads() const noexcept {
  return std::max(1, without_exceptions([&] {
                    return with_state(real_bytes_,
                                      [](const State& state) { return state.threads; });
                  }));
}

char* Planner::export_wisdom() const noexcept {
  return without_exceptions([&] {
    const DefaultFloatingPoint environment;
    return strdup(
        with_state(real_bytes_, [](const State& state) { return state.wisdom.text(); }).c_str());
  });
}

bool Planner::import_wisdom(int (*next_character)(void*), void* data) const noexcept {
  return without_exceptions([&] {
    const std::string text = wisdom_in([&] { return next_character(data); });
    const DefaultFloatingPoint environment;
    with_state(real_bytes_, [&](State& state) {
      state.wisdom.import_text(text, state.precision);
      ++state.wisdom_revision;
    });
    return true;
  });
}

void Planner::forget_wisdom() const noexcept {
  without_exceptions([&] {
    with_state(real_bytes_, [](State& state) {
      state.wisdom = {};
      ++state.wisdom_revision;
    });
  });
}

void Planner::clean_up() const noexcept {
  forget_memos();
  forget_wisdom();
  without_exceptions([&] {
    with_state(real_bytes_, [](State& state) {
      state.kernels.clear();
      state.threads = 1;
      state.time_limit = FFTW_NO_TIMELIMIT;
    });
  });
}

}  // namespace volute::fftw
