// The wisdom of a process. Its text is that of a wisdom file, with a last line that tells where it
// ends, because FFTW's importers take their part of a longer stream.
#pragma once

#include <functional>
#include <map>

#include "search/wisdom/wisdom.hpp"

namespace volute::fftw {

/// Takes the characters up to the end of some wisdom, from a function that gives EOF after its
/// last. It stops at once at wisdom of FFTW's own.
std::string wisdom_in(const std::function<int()>& next_character);

/// It is for one thread at a time.
class WisdomStore {
 public:
  /// The entry for a problem, if it took at least this effort.
  [[nodiscard]] const WisdomEntry* find(const Problem& problem, const Effort& effort) const;
  /// It replaces the entry for the same problem.
  void put(WisdomEntry entry);

  /// Adds the entries that took no less effort than its own. Throws BadInput, and changes nothing,
  /// if the text is no wisdom, or is for the other precision.
  void import_text(const std::string& text, Precision precision);
  [[nodiscard]] std::string text() const;

 private:
  /// By their formula and options.
  std::map<std::pair<std::string, std::string>, WisdomEntry> entries_;
};

}  // namespace volute::fftw
