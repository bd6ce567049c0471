#include "driver/api/requests.hpp"

#include <mutex>

#include "driver/settings.hpp"
#include "os/threads.hpp"
#include "runtime/code_cache.hpp"

namespace volute {
namespace {

constexpr CacheLimits kept_requests{8, Size{8} << 20, Size{64} << 20};
/// What a formula takes, at most, when it is a long list of short numbers.
constexpr std::size_t bytes_for_each_letter = 64;

struct Requests {
  std::mutex lock;
  CodeCache<CompiledFunction::State> cache{kept_requests};
};

/// It is never destroyed, since threads may still compile while the process ends.
Requests& requests = *new Requests;

[[maybe_unused]] const bool is_whole_after_forks = os::watch_forks(
    {[] { requests.lock.lock(); }, [] { requests.lock.unlock(); }, [] { requests.lock.unlock(); }});

/// A table that is made on first use has a lock until then, which a fork could copy.
[[maybe_unused]] const bool has_tables = !all_isas().empty() && !named_options().empty();

}  // namespace

SharedCode recall_code(const std::string& request) {
  const std::lock_guard guard(requests.lock);
  return requests.cache.recall(request);
}

void remember_code(const std::string& request, const SharedCode& code, std::size_t bytes) {
  const std::lock_guard guard(requests.lock);
  requests.cache.remember(request, code,
                          static_cast<Size>(bytes + bytes_for_each_letter * request.size()));
}

}  // namespace volute
