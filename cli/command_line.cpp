#include "cli/command_line.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <map>
#include <new>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/report.hpp"
#include "explorer/views.hpp"
#include "formula/error.hpp"
#include "formula/text/edit_distance.hpp"
#include "formula/text/vocabulary.hpp"

namespace volute::cli {
namespace {

using Command = ExitStatus (*)(const Request&);

class CommandLine {
 public:
  explicit CommandLine(const Options& options)
      : app_("Volute generates fast C and CUDA code for linear transforms, from formulas.",
             "volute"),
        request_{.options = options} {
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
    add_check_options(add("verify", verify, 1, "Generates, compiles, runs, and compares with FFTW",
                          "'DFT(1009)' --precision f32"),
                      request_);
    CLI::App& timer =
        add("bench", bench, -1, "Verifies, then times the code beside other libraries",
            "'DFT(64)' 'DFT(1000)' --search dp");
    add_check_options(timer, request_);
    timer.add_flag("--misaligned", request_.misaligned,
                   "Puts the arrays 16 bytes past a cache line, as malloc may");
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
    for (CLI::App* writer : {&generator, &librarian}) {
      writer
          ->add_option("--depfile", request_.depfile,
                       "Also writes FILE, a rule for Make that names the files that were read")
          ->type_name("FILE");
    }
    add_library_options(librarian, request_);
    CLI::App& searcher = add("search", search, 1,
                             "Searches, by dp unless told otherwise, and reports the candidates",
                             "'DFT(1024)' --search evolve --wisdom fft.wisdom");
    add_search_options(searcher, request_);
    add_route_option(searcher, request_);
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
    add_runner();
    add_explorer();
  }

  ExitStatus run(std::vector<std::string> arguments) {
    if (!arguments.empty() && arguments.front() == "run") take_program(arguments);
    try {
      app_.parse(arguments_of(arguments));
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
  void add_runner() {
    CLI::App& runner = add("run", cli::run, 0, "Runs a program with Volute in place of FFTW",
                           "--record plans.toml -- aubiopitch -B 4096 song.wav");
    runner.remove_option(runner.get_option("--json"));
    runner
        .add_option("--record", request_.manifest,
                    "Adds each plan of the program to a manifest for 'volute lib'")
        ->check([](const std::string& file) {
          return file.empty() ? "it needs the name of a file" : "";
        })
        ->type_name("FILE");
    runner.add_option("PROGRAM", "After --: the program and its arguments");
  }

  void add_explorer() {
    CLI::App& shower = add("show", show, 1, "Shows a formula, or what the generator makes of it",
                           "'DFT(8)' --as ruletree");
    shower.add_option("--as", request_.view, "The view (text, and for a picture matrix)")
        ->type_name(fmt::format("{}", fmt::join(view_names(), "|")));
    shower
        .add_option("-o,--output", request_.picture,
                    "A picture if it ends in .svg, a graph for Graphviz in .dot, and else the text")
        ->type_name("FILE");
    add_generator_options(shower, request_);

    CLI::App& lister =
        add("rules", list_rules, 0, "Lists the rules, or the ways in which they apply to a formula",
            "'DFT(12)'");
    lister.add_option("FORMULA", request_.formulas, "A formula, or @FILE to read one")
        ->expected(1)
        ->allow_extra_args(false);
    add_named_options(lister, request_, {"rules"});

    CLI::App& expander =
        add("expand", expand, 1, "Applies rules to a formula: one, or all of a ruletree",
            "'DFT(8)' --rule 'CooleyTukey(2,4)'");
    expander
        .add_option(
            "--rule", request_.rules,
            "One step by this rule, perhaps 'RULE at TERM'; several are steps in turn. With "
            "the three flags below, the rules to keep to")
        ->allow_extra_args(false)
        ->type_name("RULE");
    CLI::Option* random =
        expander.add_flag("--random", request_.random, "A random ruletree, which is the default");
    CLI::Option* all =
        expander.add_flag("--all", request_.all, "Every ruletree, one to a line")->excludes(random);
    CLI::Option* count =
        expander.add_flag("--count", request_.count, "How many ruletrees there are")
            ->excludes(random, all);
    expander
        .add_flag("--trace", request_.trace, "Lists each rewrite, with the term before and after")
        ->excludes(all, count);
    add_named_options(expander, request_, {"seed", "rules", "ruletree"});
    expander.get_option("--ruletree")->excludes("--rule", "--random", "--all", "--count");

    CLI::App& explorer = add("explore", explore, 0, "A prompt for deriving algorithms step by step",
                             "--isa avx2 --precision f32");
    explorer.add_option("SCRIPT", request_.script, "A file of commands (standard input)");
    explorer.remove_option(explorer.get_option("--json"));
    add_library_options(explorer, request_);
    explorer.remove_option(explorer.get_option("--norm"));
  }

  [[nodiscard]] std::string help_command() const {
    const std::vector<CLI::App*> used = app_.get_subcommands();
    return fmt::format("'volute {}--help'", used.empty() ? "" : used.front()->get_name() + ' ');
  }

  [[nodiscard]] BadInput unexpected(const std::string& argument) const {
    const std::vector<CLI::App*> used = app_.get_subcommands();
    std::vector<std::string> flags, commands;
    for (const CLI::Option* option : (used.empty() ? app_ : *used.front()).get_options())
      flags.push_back(option->get_name());
    for (const CLI::App* command : app_.get_subcommands({}))
      commands.push_back(command->get_name());
    std::vector<std::string> commands_with_it = commands;
    std::erase_if(commands_with_it, [&](const std::string& name) {
      return app_.get_subcommand(name)->get_option_no_throw(argument) == nullptr;
    });
    if (argument.starts_with("--") && !commands_with_it.empty())
      return {fmt::format("unknown option '{:.60}'", argument),
              fmt::format("it is an option of {}", fmt::join(commands_with_it, ", "))};
    if (argument.starts_with('-'))
      return {fmt::format("unknown option '{:.60}'", argument),
              did_you_mean(argument.substr(0, argument.find('=')), flags,
                           help_command() + " lists the options")};
    if (app_.get_subcommands().empty())
      return {fmt::format("unknown command '{:.60}'", argument),
              did_you_mean(argument, commands, help_command() + " lists the commands")};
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

  /// The program of `volute run` starts after `--`, or at the first word that is no option's. No
  /// parser sees its arguments.
  void take_program(std::vector<std::string>& arguments) {
    auto end = arguments.begin() + 1;
    while (end != arguments.end() && *end != "--" &&
           (end->starts_with('-') || end[-1] == "--record"))
      ++end;
    request_.program.assign(end + (end != arguments.end() && *end == "--" ? 1 : 0),
                            arguments.end());
    arguments.erase(end, arguments.end());
  }

  /// In reverse, as CLI11 takes them. A formula may start with a minus sign, which a space before
  /// it keeps from looking like a flag.
  static std::vector<std::string> arguments_of(const std::vector<std::string>& given) {
    std::vector<std::string> arguments;
    for (auto next = given.rbegin(); next != given.rend(); ++next) {
      const std::string_view text = *next;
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
  constexpr std::string_view word = "error:";
  std::fflush(stdout);
  const std::string text =
      paint_for(stderr).alarm(std::string(word)) + error.report().substr(word.size());
  // A console of Windows garbles a letter whose bytes come one by one, as they do from fputs.
  try {
    fmt::print(stderr, "{}", text);
  } catch (const std::exception&) {
    // The status still tells.
  }
  return status;
}

ExitStatus fail_for_bug(const std::exception& error) {
  return fail({std::string("internal error: ") + error.what(),
               "this is a bug in Volute; please report it with the command"},
              ExitStatus::Bug);
}

}  // namespace

ExitStatus run_command(const std::vector<std::string>& arguments, const Options& options) {
  return CommandLine(options).run(arguments);
}

ExitStatus reporting_failures(const std::function<ExitStatus()>& action) {
  try {
    const ExitStatus status = action();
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
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::illegal_byte_sequence) return fail_for_bug(error);
    return fail({"the name of a file is not in UTF-8", "save the file that names it as UTF-8"},
                ExitStatus::BadInput);
  } catch (const std::exception& error) {
    return fail_for_bug(error);
  }
}

}  // namespace volute::cli
