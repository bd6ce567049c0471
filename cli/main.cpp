#include "cli/command_line.hpp"
#include "runtime/interruption.hpp"

int main(int argc, char** argv) {
  using namespace volute::cli;
  volute::handle_interruptions();
  return static_cast<int>(reporting_failures([&] { return run_command({argv + 1, argv + argc}); }));
}
