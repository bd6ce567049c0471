// Search points that break a formula into the same codelets, and differ only inside those and in
// their settings, are a family. Its members take much the same time, so one good family would fill
// any list of leaders, and the search would never refine a second.
#pragma once

#include <map>
#include <string>

#include "search/space/candidate.hpp"

namespace volute {

/// Admits so many search points of each family.
class FamilyQuota {
 public:
  explicit FamilyQuota(std::size_t places) : places_(places) {}

  /// Takes a place for it, if its family has one left.
  bool admits(const SearchPoint& point);

 private:
  std::size_t places_;
  std::map<std::string, std::size_t> applicants_;
};

}  // namespace volute
