// The code of the requests so far, so that an equal one gets the same.
#pragma once

#include <list>
#include <memory>
#include <string>
#include <unordered_map>

#include "formula/number/integers.hpp"

namespace volute {

/// How much of the latest code stays when its last user has gone, so that a program may make it
/// anew before each call.
struct CacheLimits {
  Size requests;
  Size bytes_of_each;
  Size bytes_of_all;
};

/// It is for one thread at a time.
template <class Code>
class CodeCache {
 public:
  using Shared = std::shared_ptr<const Code>;

  explicit CodeCache(const CacheLimits& limits) : limits_(limits) {}

  /// Null unless that code has an owner still, or is among the latest.
  Shared recall(const std::string& request) {
    const auto known = all_.find(request);
    Shared code = known != all_.end() ? known->second.lock() : nullptr;
    for (auto kept = latest_.begin(); code && kept != latest_.end(); ++kept) {
      if (kept->code != code) continue;
      latest_.splice(latest_.begin(), latest_, kept);
      break;
    }
    return code;
  }

  /// `bytes` is about the memory that the code holds.
  void remember(const std::string& request, const Shared& code, Size bytes) {
    if (all_.size() > 2 * owned_) {
      std::erase_if(all_, [](const auto& each) { return each.second.expired(); });
      owned_ = all_.size();
    }
    all_[request] = code;
    if (bytes > limits_.bytes_of_each) return;
    latest_.push_front({code, bytes});
    for (bytes_ += bytes; count_of(latest_) > limits_.requests || bytes_ > limits_.bytes_of_all;
         latest_.pop_back())
      bytes_ -= latest_.back().bytes;
  }

  void clear() { *this = CodeCache(limits_); }

 private:
  struct Kept {
    Shared code;
    Size bytes;
  };

  CacheLimits limits_;
  std::unordered_map<std::string, std::weak_ptr<const Code>> all_;
  /// How many of those had owners when that was last looked at.
  std::size_t owned_ = 0;
  /// The latest first.
  std::list<Kept> latest_;
  Size bytes_ = 0;
};

}  // namespace volute
