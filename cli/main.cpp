// The spelling of the command line, and the mapping of failures to exit statuses.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <map>
#include <new>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "formula/error.hpp"
#include "formula/vocabulary.hpp"
#include "runtime/interruption.hpp"

namespace volute::cli {
namespace {

using Command = ExitStatus (*)(const Request&);

class CommandLine {
 public:
  CommandLine()
      : app_("Volute generates fast C and CUDA code for linear transforms, from formulas.",
             "volute") {
    app_.set_version_flag("--version", "volute " VOLUTE_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer("Example: volute gen 'DFT(1024)' --precision f32 --search dp -o fft");

    CLI::App& generator = add("gen", gen, 1, "Writes NAME.h and NAME.c, or NAME.cu, for a formula",
                              "'DFT(1024)' -o fft --name fft1024");
    generator
        .add_option("-o,--output", request_.folder, "The folder for the files (the current one)")
        ->type_name("DIR");
    add_generator_options(generator, request_);
    generator.add_flag(
        "--harness", request_.options.harness,
        "For CUDA: also writes a program that verifies the code and times it beside cuFFT");
    add_generator_options(
        add("verify", verify, 1, "Generates, compiles, runs, and compares with FFTW",
            "'DFT(1009)' --precision f32"),
        request_);
    add_generator_options(
        add("bench", bench, -1, "Verifies, then times the code beside FFTW or cuFFT",
            "'DFT(64)' 'DFT(1000)' --search dp"),
        request_);
    CLI::App& librarian =
        add("lib", lib, 0, "Writes a whole library for the transforms in a manifest",
            "myfft.toml -o myfft --wisdom myfft.wisdom");
    librarian.add_option("MANIFEST", request_.manifest, "A TOML file that lists the transforms")
        ->required();
    librarian
        .add_option("-o,--output", request_.folder, "The folder for the files (the current one)")
        ->type_name("DIR");
    librarian
        .add_option("--parts", request_.parts,
                    "Puts all sources into so many files, whose names a build can know ahead")
        ->check(CLI::Range(1, 256).description(""))
        ->type_name("N");
    librarian
        .add_option("--depfile", request_.depfile,
                    "Also writes FILE, a rule for Make that names the files that were read")
        ->type_name("FILE");
    add_library_options(librarian, request_);
    CLI::App& searcher = add("search", search, 1,
                             "Searches, by dp unless told otherwise, and reports the candidates",
                             "'DFT(1024)' --search evolve --wisdom fft.wisdom");
    add_search_options(searcher, request_);
    searcher
        .add_flag("--compare", request_.compare,
                  "Runs dp, evolve, hill, random and learned, each on the budget")
        ->excludes("--search");
    searcher
        .add_option("--plot", request_.plot, "Draws the candidates, and the best against the time")
        ->type_name("FILE.svg");
    CLI::App& calibrator =
        add("calibrate", calibrate, 0, "Measures this machine for the cost model", "-o my.profile");
    calibrator
        .add_option("-o,--output,--profile", request_.profile_file,
                    "The file for the profile (volute.profile)")
        ->type_name("FILE");
    add_timing_options(calibrator, request_, 100);
    add("apply", apply, 1, "Applies a formula to numbers", "'DFT(4)' numbers.txt")
        .add_option("FILE", request_.numbers_file, "The numbers (standard input)");
    add("equal", equal, 2, "Tells whether two formulas are the same matrix", "'DFT(2)' 'F(2)'");
  }

  ExitStatus run(int argc, char** argv) {
    try {
      app_.parse(arguments_of(argc, argv));
    } catch (const CLI::Success& success) {
      app_.exit(success);
      return ExitStatus::Done;
    } catch (const CLI::ExtrasError&) {
      throw unexpected(app_.remaining(true).front());
    } catch (const CLI::ParseError& error) {
      throw BadInput(error.what(), "see " + help_command());
    }
    if (app_.get_subcommands().empty()) {
      throw BadInput("no command was given",
                     "see 'volute --help', or try: volute bench 'DFT(1024)'");
    }
    return commands_.at(app_.get_subcommands().front())(request_);
  }

 private:
  [[nodiscard]] std::string help_command() const {
    const std::vector<CLI::App*> used = app_.get_subcommands();
    return fmt::format("'volute {}--help'", used.empty() ? "" : used.front()->get_name() + ' ');
  }

  [[nodiscard]] BadInput unexpected(const std::string& argument) const {
    if (argument.starts_with('-'))
      return {fmt::format("unknown option '{:.60}'", argument),
              help_command() + " lists the options"};
    if (app_.get_subcommands().empty())
      return {fmt::format("unknown command '{:.60}'", argument),
              help_command() + " lists the commands"};
    return {fmt::format("'{:.60}' is one argument too many", argument),
            "a formula goes in quotes, as one argument"};
  }

  /// `formulas` is how many it takes, or -1 for any number.
  CLI::App& add(const std::string& name, Command command, int formulas, const std::string& help,
                const std::string& example) {
    CLI::App* app = app_.add_subcommand(name, help);
    commands_[app] = command;
    if (formulas != 0) {
      app->add_option("FORMULA", request_.formulas, "A formula, or @FILE to read one")
          ->required()
          ->expected(formulas)
          ->allow_extra_args(formulas < 0);
    }
    app->add_flag("--json", request_.json, "Prints one JSON object");
    app->footer(fmt::format("Example: volute {} {}", name, example));
    return *app;
  }

  /// In reverse, as CLI11 takes them. A formula may start with a minus sign, which a space before
  /// it keeps from looking like a flag.
  static std::vector<std::string> arguments_of(int argc, char** argv) {
    std::vector<std::string> arguments;
    for (int i = argc - 1; i > 0; --i) {
      const std::string_view text = argv[i];
      const bool formula = text.starts_with('-') && !text.starts_with("--") &&
                           (!text.starts_with("-o") || text.starts_with("-ones(")) &&
                           text.find('(') != std::string_view::npos;
      arguments.push_back((formula ? " " : "") + std::string(text));
    }
    return arguments;
  }

  CLI::App app_;
  Request request_;
  std::map<const CLI::App*, Command> commands_;
};

ExitStatus fail(const Error& error, ExitStatus status) {
  std::fputs(error.report().c_str(), stderr);
  return status;
}

ExitStatus run(int argc, char** argv) {
  try {
    handle_interruptions();
    const ExitStatus status = CommandLine().run(argc, argv);
    if (std::fflush(stdout) != 0)
      throw Unavailable("cannot write to standard output", "check where it is redirected to");
    return status;
  } catch (const BadInput& error) {
    return fail(error, ExitStatus::BadInput);
  } catch (const Unavailable& error) {
    return fail(error, ExitStatus::Unavailable);
  } catch (const std::bad_alloc&) {
    return fail({"out of memory", "free some memory, or use a smaller size"},
                ExitStatus::Unavailable);
  } catch (const std::exception& error) {
    return fail({fmt::format("internal error: {}", error.what()),
                 "this is a bug in Volute; please report it with the command"},
                ExitStatus::Bug);
  }
}

}  // namespace
}  // namespace volute::cli

int main(int argc, char** argv) { return static_cast<int>(volute::cli::run(argc, argv)); }
