// `volute run`: a program, with libvolute_fftw in place of FFTW.

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "cli/commands.hpp"
#include "fftw/recording.hpp"
#include "formula/error.hpp"

namespace volute::cli {
namespace {

/// It is beside the program in a build, and in the folder for libraries once it is installed.
std::filesystem::path fftw_library() {
  const std::filesystem::path folder = std::filesystem::canonical("/proc/self/exe").parent_path();
  for (const std::filesystem::path& place : {folder, folder / VOLUTE_PATH_TO_LIBRARIES}) {
    if (std::filesystem::exists(place / VOLUTE_FFTW_FILE))
      return (place / VOLUTE_FFTW_FILE).lexically_normal();
  }
  throw Unavailable(fmt::format("found no {} in {}", VOLUTE_FFTW_FILE,
                                (folder / VOLUTE_PATH_TO_LIBRARIES).lexically_normal().string()),
                    "build and install all of Volute");
}

void prepend_to(const char* variable, const std::string& first) {
  const char* const rest = std::getenv(variable);
  setenv(variable, (rest != nullptr && *rest != 0 ? first + ':' + rest : first).c_str(), 1);
}

/// The dynamic loader has no escapes. It ends an entry of LD_PRELOAD at a space or a colon, and one
/// of LD_LIBRARY_PATH at a colon or a semicolon.
void preload(const std::filesystem::path& library) {
  const std::string path = library.string();
  if (path.find_first_of(" :") == std::string::npos) return prepend_to("LD_PRELOAD", path);
  if (path.find_first_of(":;") != std::string::npos)
    throw Unavailable(fmt::format("the system cannot preload {}", path),
                      "install Volute in a folder with no colon or semicolon in its path");
  prepend_to("LD_LIBRARY_PATH", library.parent_path().string());
  prepend_to("LD_PRELOAD", library.filename().string());
}

}  // namespace

ExitStatus run(const Request& request) {
  if (request.program.empty())
    throw BadInput("no program was given", "name it after --, as in: volute run -- octave");
  if (!request.manifest.empty()) {
    fftw::check_recordable(request.manifest);
    setenv(fftw::record_variable, std::filesystem::absolute(request.manifest).c_str(), 1);
  }
  preload(fftw_library());
  std::vector<std::string> words = request.program;
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execvp(arguments.front(), arguments.data());
  throw BadInput(fmt::format("cannot run '{:.200}': {}", words.front(), std::strerror(errno)),
                 "give a program that is on the PATH, or its path");
}

}  // namespace volute::cli
