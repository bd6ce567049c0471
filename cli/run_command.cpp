// `volute run`: a program, with libvolute_fftw in place of FFTW.

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "fftw/recording.hpp"
#include "formula/error.hpp"
#include "os/processes.hpp"

namespace volute::cli {
namespace {

/// It is beside the program in a build, and in the folder for libraries once it is installed.
std::filesystem::path fftw_library() {
  if (std::string_view(VOLUTE_FFTW_FILE).empty())
    throw Unavailable(
        "'volute run' needs libvolute_fftw, which only a build from source on Linux has",
        "link the program with a library from 'volute lib', with fftw_api = true");
  const std::filesystem::path folder = os::own_program().parent_path();
  for (const std::filesystem::path& place : {folder, folder / VOLUTE_PATH_TO_LIBRARIES}) {
    if (std::filesystem::exists(place / VOLUTE_FFTW_FILE))
      return (place / VOLUTE_FFTW_FILE).lexically_normal();
  }
  throw Unavailable(fmt::format("found no {} in {}", VOLUTE_FFTW_FILE,
                                (folder / VOLUTE_PATH_TO_LIBRARIES).lexically_normal().string()),
                    "build and install all of Volute");
}

}  // namespace

ExitStatus run(const Request& request) {
  if (request.program.empty())
    throw BadInput("no program was given", "name it after --, as in: volute run -- octave");
  const std::filesystem::path library = fftw_library();
  if (!request.manifest.empty()) {
    fftw::check_recordable(request.manifest);
    os::set_variable(fftw::record_variable, std::filesystem::absolute(request.manifest).string());
  }
  os::become_with_preloaded(request.program, library);
}

}  // namespace volute::cli
