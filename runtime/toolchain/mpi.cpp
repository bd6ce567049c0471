#include "runtime/toolchain/mpi.hpp"

#include <fmt/format.h>

#include "formula/error.hpp"

namespace volute {
namespace {

Command mpi_command(const char* variable, const std::string& program) {
  Command command = commands_in(variable, {program}).front();
  if (run_process({command.front(), "--version"})) return command;
  throw Unavailable(
      fmt::format("MPI is needed to run the code, but there is no '{}'", command.front()),
      fmt::format("install it (on Debian or Ubuntu: apt install libopenmpi-dev "
                  "openmpi-bin), or name it in {}; 'volute gen' works without it",
                  variable));
}

}  // namespace

Mpi Mpi::find() { return {mpi_command("MPICC", "mpicc"), mpi_command("MPIEXEC", "mpirun")}; }

std::optional<std::string> Mpi::build(const std::filesystem::path& program,
                                      const std::vector<File>& files,
                                      const std::vector<std::string>& flags) const {
  const std::filesystem::path folder = program.parent_path();
  std::vector<std::string> rest{"-O2"};
  for (const File& file : std::span(files).subspan(1)) {
    if (file.name.ends_with(".c")) rest.push_back((folder / file.name).string());
  }
  rest.insert(rest.end(), flags.begin(), flags.end());
  rest.emplace_back("-lm");
  return compile_in(folder, compiler_, rest, files, program);
}

ProcessResult Mpi::run(const Command& program, Size ranks, Size threads) const {
  // These are settings of Open MPI 4 and 5, which other launchers need not be told. Without the
  // first two, it does not run in a container whose only user is root.
  Command line{"env", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
               "OMPI_MCA_rmaps_base_oversubscribe=1",
               "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe"};
  // Two launchers that share a folder for their sessions can remove it under one another.
  const TemporaryFolder session;
  line.push_back("OMPI_MCA_orte_tmpdir_base=" + session.path().string());
  if (threads > 1)
    line.insert(line.end(), {"OMPI_MCA_hwloc_base_binding_policy=none",
                             "PRTE_MCA_hwloc_default_binding_policy=none"});
  line.insert(line.end(), launcher_.begin(), launcher_.end());
  line.insert(line.end(), {"-n", std::to_string(ranks)});
  line.insert(line.end(), program.begin(), program.end());
  std::optional<ProcessResult> result = run_process(line);
  if (!result) throw Unavailable("cannot run 'env' to start the ranks", "check PATH");
  return std::move(*result);
}

}  // namespace volute
