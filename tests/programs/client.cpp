// client SCENARIO [COUNT]: uses the C++ library as a demanding program would. It prints what goes
// wrong, and then ends with status 1.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <thread>
#include <vector>
#include <volute/volute.hpp>

namespace {

std::atomic<long> live_allocations;
/// The allocation that brings this to zero fails.
std::atomic<long> allocations_left;

void expect(bool holds, const std::string& what) {
  if (holds) return;
  std::cout << "failed: " << what << std::endl;
  _exit(1);
}

volute::CompiledFunction quick_dft(std::size_t n, volute::Settings settings = {}) {
  settings["search"] = "quick";
  return volute::compile(volute::parse("DFT(" + std::to_string(n) + ')'), settings);
}

/// A constant has only its first bin.
void expect_dft(const volute::CompiledFunction& dft, std::size_t n) {
  const std::vector<std::complex<double>> x(n, 1);
  std::vector<std::complex<double>> y(n, 7);
  dft(x, y);
  y[0] -= static_cast<double>(n);
  for (const std::complex<double>& bin : y) expect(std::abs(bin) < 1e-8, "a DFT is right");
}

long count_mappings() {
  std::ifstream file("/proc/self/maps");
  long count = 0;
  for (std::string line; std::getline(file, line);)
    count += line.find(" r-xp 00000000 00:00 0") != std::string::npos ? 1 : 0;
  return count;
}

/// The pages of the address space, and those that are resident.
std::pair<long, long> count_pages() {
  std::pair<long, long> pages;
  std::ifstream("/proc/self/statm") >> pages.first >> pages.second;
  return pages;
}

void in_child(const std::function<void()>& action) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(100);
    action();
    _exit(0);
  }
  int status = 0;
  expect(waitpid(child, &status, 0) == child && status == 0, "the child of a fork ends well");
}

void threads_and_forks() {
  constexpr std::size_t large = 1 << 15;
  const volute::CompiledFunction shared = quick_dft(large, {{"threads", "3"}});
  expect(shared.assembly().find("_share:") != std::string::npos, "threads divide the work");
  std::atomic<bool> goes_on = true;
  std::vector<std::thread> threads;
  for (std::size_t first = 2; first < 6; ++first) {
    threads.emplace_back([&, first] {
      for (std::size_t n = first; goes_on; n += 3) {
        expect_dft(quick_dft(n % 500 + 1), n % 500 + 1);
        expect_dft(shared, large);
      }
    });
  }
  for (std::size_t n = 600; n < 620; ++n) {
    expect_dft(shared, large);
    in_child([&] {
      expect_dft(shared, large);
      expect_dft(quick_dft(32 * n, {{"threads", "2"}}), 32 * n);
    });
  }
  goes_on = false;
  for (std::thread& thread : threads) thread.join();
}

void late_calls() {
  struct Late {
    volute::CompiledFunction dft = quick_dft(1 << 15, {{"threads", "2"}});
    ~Late() { expect_dft(dft, 1 << 15); }
  };
  static const Late at_exit;
  expect_dft(at_exit.dft, 1 << 15);
  std::thread([] {
    thread_local const Late at_end_of_thread;
    expect_dft(at_end_of_thread.dft, 1 << 15);
  }).join();
}

void sharing() {
  const long before = count_mappings();
  std::vector<volute::CompiledFunction> owners;
  for (std::size_t n = 1; n <= 40; ++n) owners.push_back(quick_dft(n));
  expect(count_mappings() == before + 40, "each function has its code");
  expect(quick_dft(2).address<void>() == owners[1].address<void>(), "equal requests share code");
  expect(quick_dft(2, {{"precision", "f32"}}).address<void>() != owners[1].address<void>(),
         "other requests do not");
  owners.clear();
  expect(count_mappings() == before + 8, "only the latest code outlives its owners");
  for (std::size_t n = 41; n < 60; ++n) {
    quick_dft(n);
    expect(volute::find_compiled(volute::parse("DFT(40)"), {{"search", "quick"}}).has_value(),
           "code that is asked for again and again stays");
  }
  expect(!volute::find_compiled(volute::parse("DFT(41)"), {{"search", "quick"}}),
         "other code goes");
}

void dropping(std::size_t count) {
  constexpr std::array names{"DFT", "RDFT", "DCT2", "DST4", "IRDFT"};
  const long start = count_pages().second;
  long most = start;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string size = std::to_string(2 + i / names.size() * (10000 / count));
    volute::compile(volute::parse(names.at(i % names.size()) + ('(' + size + ')')),
                    {{"search", "quick"}});
    most = std::max(most, count_pages().second);
  }
  const long mebibytes = (most - start) * sysconf(_SC_PAGESIZE) >> 20;
  std::cout << "grew by " << mebibytes << " MiB\n";
  expect(mebibytes < 100 && count_mappings() < 12, "memory is bounded");
}

/// Each failure is followed by a success, so that all memos end up as they were.
void failing_allocations() {
  int requests = 1000;
  const auto compile = [&] {
    return quick_dft(4099, {{"name", "f" + std::to_string(requests++)}});
  };
  for (int i = 0; i < 20; ++i) compile();
  const long live = live_allocations, mappings = count_mappings();
  allocations_left = 0;
  compile();
  const long needed = -allocations_left;
  long failures = 0;
  for (long place = 1; place < needed; place += needed / 60) {
    try {
      allocations_left = place;
      compile();
    } catch (const std::bad_alloc&) {
      ++failures;
    }
    allocations_left = 0;
    expect_dft(compile(), 4099);
  }
  expect(failures > 50, "a failed allocation is an exception");
  expect(live_allocations < live + 30 && count_mappings() == mappings, "it leaks nothing");

  // As the room grows, first the tables have none, and then the spectrum that fills them.
  quick_dft(1000003);
  in_child([&] {
    const long used = count_pages().first * sysconf(_SC_PAGESIZE);
    long mebibytes = 20;
    for (;; mebibytes += 20) {
      const rlimit limit{static_cast<rlim_t>(used + (mebibytes << 20)), RLIM_INFINITY};
      expect(setrlimit(RLIMIT_AS, &limit) == 0, "the room is set");
      try {
        quick_dft(1000003);
        break;
      } catch (const std::bad_alloc&) {
        expect(count_mappings() == mappings, "the code is freed");
        expect_dft(quick_dft(77), 77);
      }
    }
    expect(mebibytes > 60, "memory runs out");
  });
}

/// The search would take hours, and so would the end of the process if it went on.
void interruptions() {
  struct Stop {};
  for (int patience = 1; patience < 100; patience *= 3) {
    int left = patience;
    try {
      volute::compile(volute::parse("DFT(360)"), {{"search", "random"}, {"budget", "1e4"}},
                      [&] { --left < 0 ? throw Stop() : void(); });
      expect(false, "the work ends with what its checkpoint throws");
    } catch (const Stop&) {
    }
  }
  expect_dft(volute::compile(volute::parse("DFT(360)"), {}, [] {}), 360);
}

}  // namespace

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  void* const memory = --allocations_left == 0 ? nullptr : std::malloc(bytes);
  live_allocations += memory != nullptr ? 1 : 0;
  return memory;
}

void* operator new(std::size_t bytes) {
  void* const memory = operator new(bytes, std::nothrow);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
  live_allocations -= memory != nullptr ? 1 : 0;
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }

int main(int count, char** arguments) {
  const std::map<std::string, std::function<void()>> scenarios{
      {"threads", threads_and_forks},
      {"late", late_calls},
      {"sharing", sharing},
      {"dropping", [&] { dropping(std::stoul(arguments[count - 1])); }},
      {"allocations", failing_allocations},
      {"interruptions", interruptions},
      {"once", [] {
         expect_dft(quick_dft(1 << 15, {{"threads", "2"}}), 1 << 15);
       }}};
  try {
    scenarios.at(arguments[1])();
  } catch (const std::exception& error) {
    expect(false, error.what());
  }
}
