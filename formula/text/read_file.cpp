#include "formula/text/read_file.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "formula/error.hpp"

namespace volute {

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  std::ifstream stream(path, std::ios::binary);
  std::string text;
  std::array<char, 1 << 16> buffer{};
  while (stream && text.size() <= limit) {
    stream.read(buffer.data(), buffer.size());
    text.append(buffer.data(), static_cast<std::size_t>(stream.gcount()));
  }
  if (!stream && !stream.eof()) {
    throw BadInput(
        fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(errno)),
        "check the name of the file");
  }
  return text;
}

}  // namespace volute
