#include "formula/text/npy.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <regex>
#include <sstream>

#include "formula/error.hpp"
#include "formula/number/half.hpp"

namespace volute {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

BadInput damaged_npy(std::string_view cause) {
  return {fmt::format("the .npy file is damaged: {}", cause), "write it again with numpy.save"};
}

std::uint64_t unsigned_in(std::string_view bytes, bool big_endian) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i)
    bits = bits << 8U | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  return bits;
}

/// A type such as `<f8`.
struct NpyType {
  bool big_endian;
  char kind;
  /// Those of a real, or of one part of a complex value.
  std::size_t bytes;

  [[nodiscard]] Real real_at(std::string_view data, Size index) const {
    const std::uint64_t bits = unsigned_in(data.substr(index * bytes, bytes), big_endian);
    const auto unused = static_cast<int>(64 - 8 * bytes);
    if (kind == 'i') return static_cast<std::int64_t>(bits << unused) >> unused;
    if (kind == 'u' || kind == 'b') return 2 * Real(bits / 2) + bits % 2;
    const double value = bytes == 8   ? std::bit_cast<double>(bits)
                         : bytes == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                      : from_half(static_cast<std::uint16_t>(bits), binary16);
    if (std::isfinite(value)) return value;
    throw BadInput(fmt::format("the array holds {}, which is not a finite number", value),
                   "replace it, as numpy.nan_to_num does");
  }
};

NpyType type_in(const std::string& header) {
  const std::regex number(R"('descr' *: *'([<>|])(b1|[iu][1248]|f[248]|c8|c16)')");
  std::smatch match;
  if (!std::regex_search(header, match, number))
    throw BadInput("the array is not one of integers, or of real or complex floats up to 64 bits",
                   "save it as numpy.asarray(entries, float), or as complex");
  const char kind = match.str(2).front();
  return {match[1] == ">", kind, std::stoul(match.str(2).substr(1)) / (kind == 'c' ? 2 : 1)};
}

std::vector<Size> shape_in(const std::string& header, Size most) {
  std::smatch match;
  if (!std::regex_search(header, match, std::regex(R"('shape' *: *\(((?: *\d{1,18}L? *,?)*)\))")))
    throw damaged_npy("it gives no shape");
  std::vector<Size> shape;
  std::istringstream extents(std::regex_replace(match.str(1), std::regex("[L,]"), " "));
  for (Size extent = 0; extents >> extent; most /= std::max<Size>(extent, 1)) {
    if (shape.emplace_back(extent) > most) throw too_many_entries();
  }
  return shape;
}

/// Where the entry with this place in row-major order lies in column-major order.
Size in_fortran_order(Size index, const std::vector<Size>& shape) {
  Size place = 0;
  for (auto extent = shape.rbegin(); extent != shape.rend(); index /= *extent++)
    place = place * *extent + index % *extent;
  return place;
}

}  // namespace

bool is_npy(std::string_view contents) { return contents.starts_with(npy_magic); }

NumberArray parse_npy(std::string_view contents, Size most) {
  // NumPy's own reader refuses a header of more than 10000 bytes.
  constexpr std::size_t length_at = 8, shortest = 12, longest_header = 10000;
  if (contents.size() < shortest) throw damaged_npy("it ends in its header");
  const int version = static_cast<unsigned char>(contents[npy_magic.size()]);
  if (version < 1 || version > 3) throw damaged_npy(fmt::format("it has the version {}", version));
  const std::size_t start = length_at + (version == 1 ? 2 : 4);
  const std::uint64_t length = unsigned_in(contents.substr(length_at, start - length_at), false);
  if (length > longest_header || start + length > contents.size())
    throw damaged_npy("its header has the wrong length");
  const std::string header(contents.substr(start, length));
  const std::string_view data = contents.substr(start + length);

  const NpyType type = type_in(header);
  NumberArray array{shape_in(header, most), {}, type.kind == 'c'};
  Size count = 1;
  for (const Size extent : array.shape) count *= extent;
  const Size parts = array.is_complex ? 2 : 1;
  if (data.size() < count * parts * type.bytes) throw damaged_npy("it ends before its last entry");
  const bool by_columns = std::regex_search(header, std::regex("'fortran_order' *: *True"));
  array.values.reserve(count);
  for (Size i = 0; i < count; ++i) {
    const Size at = parts * (by_columns ? in_fortran_order(i, array.shape) : i);
    array.values.emplace_back(type.real_at(data, at),
                              array.is_complex ? type.real_at(data, at + 1) : 0);
  }
  return array;
}

}  // namespace volute
