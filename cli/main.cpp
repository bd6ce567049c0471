#include "cli/command_line.hpp"
#include "os/jobs.hpp"
#include "os/terminal.hpp"
#include "runtime/interruption.hpp"

int main(int argc, char** argv) {
  using namespace volute::cli;
  volute::os::prepare_standard_streams();
  volute::os::serve_if_started_for(serve_line);
  volute::handle_interruptions();
  return static_cast<int>(reporting_failures([&] { return run_command({argv + 1, argv + argc}); }));
}
