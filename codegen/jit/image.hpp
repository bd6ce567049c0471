// Machine code as data: what the assembler makes, and what runtime/jit/ loads.
//
// An image runs at any address, and has three parts in a row, each of whole pages:
//
//     zeroed memory | constants | code
//
// The code reaches the other two by their distance from itself. All that it needs from outside are
// the services, whose addresses the loader writes at the start of the constants.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formula/number/integers.hpp"

namespace volute::jit {

/// Each takes and gives 64-bit words. A double is passed as its bits, and a complex factor as its
/// address, that of the result first.
enum class Service {
  Allocate,   ///< (bytes)
  Release,    ///< (memory)
  Take,       ///< (start of the zeroed memory, bytes): a buffer that was kept, or else a new one
  Keep,       ///< (start of the zeroed memory, buffer)
  RunShares,  ///< (threads, shares, procedure, captures): calls procedure(captures, share) for each
  PowerModulo,
  IntegerToDouble,
  DoubleToFloat,
  ComplexOf,
  ComplexRoot,
  ComplexTimes,
  WideOf,
  WideRoot,
  WideTimes,
  WideToDouble,
};

constexpr Size service_count = static_cast<Size>(Service::WideToDouble) + 1;
constexpr Size word_bytes = 8;

/// A range of the code, for a profiler.
struct Symbol {
  std::string name;
  Size start;
  Size bytes;
};

struct Image {
  /// The first two are a whole number of the architecture's largest pages.
  Size zeroed_bytes = 0;
  Size constant_bytes = 0;
  std::vector<std::byte> constants{};
  std::vector<std::byte> code{};
  /// Where each starts in the code.
  std::map<std::string, Size> entry_points{};
  /// The procedure that fills the tables, and gives a status. It has to run before any other.
  std::optional<Size> fill{};
  /// So many buffers are kept between calls. If any, the zeroed memory starts with a word for the
  /// address of their pool.
  Size kept_buffers = 0;
  std::vector<Symbol> symbols{};
  /// The code as text, if that was asked for.
  std::string listing{};
};

}  // namespace volute::jit
