#include "driver/api/requests.hpp"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "driver/settings.hpp"

namespace volute {
namespace {

/// A program that compiles before each call, and drops the code after it, finds it here.
constexpr std::size_t most_kept_requests = 8;
constexpr std::size_t most_bytes_of_kept_request = std::size_t{8} << 20;
/// What a formula takes, at most, when it is a long list of short numbers.
constexpr std::size_t bytes_for_each_letter = 64;

struct Requests {
  std::mutex lock;
  std::unordered_map<std::string, SharedCode::weak_type> all;
  /// How many of those had owners when that was last looked at.
  std::size_t owned = 0;
  /// The latest first.
  std::array<SharedCode, most_kept_requests> latest;
};

/// It is never destroyed, since threads may still compile while the process ends.
Requests& requests = *new Requests;

[[maybe_unused]] const int is_whole_after_forks = pthread_atfork(
    [] { requests.lock.lock(); }, [] { requests.lock.unlock(); }, [] { requests.lock.unlock(); });

/// A table that is made on first use has a lock until then, which a fork could copy.
[[maybe_unused]] const bool has_tables = !all_isas().empty() && !named_options().empty();

}  // namespace

SharedCode recall_code(const std::string& request) {
  const std::lock_guard guard(requests.lock);
  const auto known = requests.all.find(request);
  SharedCode code = known != requests.all.end() ? known->second.lock() : nullptr;
  if (auto* const kept = std::ranges::find(requests.latest, code);
      code && kept != requests.latest.end())
    std::rotate(requests.latest.begin(), kept, kept + 1);
  return code;
}

void remember_code(const std::string& request, const SharedCode& code, std::size_t bytes) {
  SharedCode oldest;  // It is freed after the lock.
  const std::lock_guard guard(requests.lock);
  if (requests.all.size() > 2 * requests.owned) {
    std::erase_if(requests.all, [](const auto& each) { return each.second.expired(); });
    requests.owned = requests.all.size();
  }
  requests.all[request] = code;
  if (bytes + bytes_for_each_letter * request.size() > most_bytes_of_kept_request) return;
  oldest = std::exchange(requests.latest.back(), code);
  std::rotate(requests.latest.begin(), requests.latest.end() - 1, requests.latest.end());
}

}  // namespace volute
