#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <vector>
#include <volute/volute.hpp>

template <class Action>
double seconds_for(Action action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

struct alignas(64) Line {
  std::array<double, 8> reals{};
};

/// The seconds of a run of each. They alternate in short rounds, and each one's best round counts.
template <class Run>
std::vector<double> race(const std::vector<Run>& all) {
  const auto time = [&](const Run& run, std::size_t calls) {
    run();
    return seconds_for([&] {
      for (std::size_t i = 0; i < calls; ++i) run();
    });
  };
  std::size_t calls = 1;
  while (time(all.front(), calls) < 1e-4) calls *= 2;
  std::vector<double> best(all.size(), 1e9);
  for (int round = 0, rounds = time(all.front(), calls) < 5e-3 ? 30 : 6; round < rounds; ++round) {
    for (std::size_t i = 0; i < all.size(); ++i)
      best[i] = std::min(best[i], time(all[i], calls) / static_cast<double>(calls));
  }
  return best;
}

/// NAME, with one run-time diagonal at most.
using EntryPoint = int (*)(const void* in, void* out, const void* diagonal);

/// The same for calls on the same aligned arrays, which fit `like`.
inline std::vector<double> race(const std::vector<EntryPoint>& all,
                                const volute::CompiledFunction& like) {
  const std::size_t lines = std::max(like.in_length(), like.out_length()) / 8 + 2;
  std::vector<Line> in(lines), out(lines), diagonal(lines);
  const auto call_of = [&](EntryPoint entry) {
    return [entry, x = in.data(), y = out.data(), w = diagonal.data()] { entry(x, y, w); };
  };
  std::vector<decltype(call_of(nullptr))> calls;
  calls.reserve(all.size());
  for (const EntryPoint entry : all) calls.push_back(call_of(entry));
  return race(calls);
}
