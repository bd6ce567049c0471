#include "formula/text/entry_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "formula/error.hpp"
#include "formula/spl/blocks.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/stable_hash.hpp"
#include "formula/text/npy.hpp"
#include "formula/text/read_file.hpp"

namespace volute {
namespace {

/// Room for the most entries, as complex numbers with all their digits.
constexpr std::size_t max_file_bytes = 64 * max_listed_entries;

struct EntryFile {
  std::vector<Size> shape;
  ScalarList entries;
};

EntryFile read_entries(const std::filesystem::path& file, std::string_view word,
                       const std::string& name, bool in_rows) {
  const std::string contents = read_file(file, max_file_bytes);
  const NumberArray array = at_place(name, [&] {
    if (contents.size() > max_file_bytes) throw too_many_entries();
    if (contents.starts_with("PK\3\4"))
      throw BadInput("this is an archive, such as numpy.savez writes",
                     "save the one array with numpy.save");
    NumberArray read =
        is_npy(contents) ? parse_npy(contents, max_listed_entries) : parse_array(contents, in_rows);
    if (count_of(read.values) > max_listed_entries) throw too_many_entries();
    if (read.values.empty()) throw BadInput("there are no entries", "write them into the file");
    return read;
  });
  std::vector<Scalar> scalars;
  scalars.reserve(array.values.size());
  for (const Complex& value : array.values) scalars.push_back(Scalar::of(value, array.is_complex));
  const bool is_plain = name.find_first_of("() ") == std::string::npos;
  return {array.shape,
          ScalarList(std::move(scalars))
              .spelled(fmt::format("{0}(@{1}{2}{1})", word, is_plain ? "" : "\"", name),
                       stable_hash(contents))};
}

BadInput wrong_shape(const std::string& name, const EntryFile& file, std::string_view wanted,
                     std::string hint) {
  return {fmt::format("{} has the shape ({}), but {}", name, fmt::join(file.shape, ", "), wanted),
          std::move(hint)};
}

}  // namespace

Formula matrix_in_file(const std::filesystem::path& file, const std::string& name) {
  const EntryFile read = read_entries(file, "Mat", name, true);
  if (read.shape.size() == 2) return matrix(read.shape[0], read.shape[1], read.entries);
  throw wrong_shape(name, read, "a matrix has two dimensions",
                    "save it with rows and columns, or use Diag(@FILE) for a diagonal");
}

// A window over an image has several dimensions, and so has a matrix that was meant for Mat.
Formula diagonal_in_file(const std::filesystem::path& file, const std::string& name) {
  const EntryFile read = read_entries(file, "Diag", name, false);
  if (std::ranges::count_if(read.shape, [](Size extent) { return extent > 1; }) <= 1)
    return diagonal(read.entries);
  throw wrong_shape(name, read, "a diagonal is one row or one column",
                    "flatten the array, or use Mat(@FILE) for a matrix");
}

}  // namespace volute
