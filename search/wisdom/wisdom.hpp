// Wisdom: the results of searches, in a file that is meant to be committed. docs/wisdom.md has the
// format.
#pragma once

#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "search/search.hpp"

namespace volute {

/// The options that shape a problem's code, in canonical form, as the command line takes them.
/// `isas` stands for the problem's own instruction set, if that is one variant of several.
std::string options_text(const Problem& problem, bool with_objective = true,
                         std::string_view isas = "");

/// The flags of FFTW's planner, from the least effort up.
enum class Rigour { Estimate, Measure, Patient, Exhaustive };

/// How hard a planner of FFTW's interface has looked, or is asked to.
struct Effort {
  Rigour rigour = Rigour::Estimate;
  /// In seconds.
  double time_limit = std::numeric_limits<double>::infinity();

  [[nodiscard]] bool covers(const Effort& other) const {
    return other.rigour == Rigour::Estimate ||
           (rigour >= other.rigour && time_limit >= other.time_limit);
  }
};

struct WisdomEntry {
  // The key. Only a timed result has a processor and a compiler.
  std::string formula;
  std::string options;
  std::string processor;
  std::string compiler;

  std::string strategy;
  /// Seconds, operations or bytes; nothing for a time that was only predicted.
  std::optional<double> cost;
  std::string ruletree;
  /// Where the ruletree stands in the file.
  Size line = 0;
  /// If it is from FFTW's interface.
  std::optional<Effort> planner{};

  /// No planner looks harder than a timed search that a user has started.
  [[nodiscard]] Effort effort() const {
    return planner.value_or(Effort{processor.empty() ? Rigour::Estimate : Rigour::Exhaustive});
  }
};

WisdomEntry entry_for(const Problem& problem, const SearchResult& result);

/// The text of a file with these entries, and back. Throws BadInput unless it names its format.
std::string wisdom_text(const std::vector<WisdomEntry>& entries);
std::vector<WisdomEntry> entries_in(const std::string& text);

class Wisdom {
 public:
  /// A file that is missing or empty has no entries. Throws BadInput, with the file and the line,
  /// if it is damaged or newer than this Volute.
  explicit Wisdom(std::filesystem::path file);

  /// The entries for the problem: this processor's first, then others', and last an untimed one.
  [[nodiscard]] std::vector<WisdomEntry> entries_for(const Problem& problem) const;

  /// Throws BadInput, with the file and the line, if the ruletree does not fit.
  [[nodiscard]] Ruletree ruletree_of(const WisdomEntry& entry, const Problem& problem) const;

  /// Adds a search's winner to the file as it is now, unless that has a better entry. The winner
  /// has beaten the entries that were read, if they were its rivals. All other text of the file is
  /// kept.
  void record(const Problem& problem, const SearchResult& result);

 private:
  std::filesystem::path file_;
  std::vector<WisdomEntry> entries_;
};

}  // namespace volute
