// Work that its caller can give up at once, though some of its steps are long.
#pragma once

#include <functional>
#include <memory>
#include <optional>

namespace volute {

/// It gets a checkpoint of its own, which it passes between its steps, from any of its threads.
using BackgroundJob = std::function<void(const std::function<void()>& checkpoint)>;

/// Runs the job in a thread of its own, and calls `checkpoint` every 10 ms until that ends. If the
/// checkpoint throws, the job is left to end at its own next one, so it has to own what it uses.
/// The end of the process waits for that. Without a checkpoint, the job simply runs here.
void run_in_background(const std::function<void()>& checkpoint, BackgroundJob job);

/// The same for a job with a result.
template <class Job>
auto result_from_background(const std::function<void()>& checkpoint, Job job) {
  const auto result = std::make_shared<std::optional<decltype(job(checkpoint))>>();
  run_in_background(checkpoint,
                    [result, job](const std::function<void()>& own) { result->emplace(job(own)); });
  return std::move(result->value());
}

}  // namespace volute
