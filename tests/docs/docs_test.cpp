// Runs the commands of the README and the manual.
//
// In a `console` block, `$ ` starts a command and `volute> ` a line of the page's one session at
// the prompt; what follows is the output, where a line `...` stands for any lines. In an `sh`
// block, Volute's own commands only have to succeed. A `toml` block that starts with a name is
// NAME.toml.

#include <boost/algorithm/string/find_iterator.hpp>
#include <boost/algorithm/string/finder.hpp>
#include <boost/algorithm/string/iter_find.hpp>
#include <regex>
#include <sstream>

#include "formula/text/read_file.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace volute::test {
namespace {

struct Exchange {
  std::string input;
  std::string output = "...\n";
};

struct Page {
  std::vector<Exchange> commands;
  std::vector<Exchange> session;
  std::vector<File> files;
};

/// A search tries two candidates, and a calibration gets its whole budget only if the machine is
/// too busy for a short one.
std::string hurried(const std::string& command) {
  const std::string plain = std::regex_replace(command, std::regex("^build/| +#.*"), "");
  if (plain.starts_with("volute calibrate")) return plain + " --budget 20 || " + plain;
  return std::regex_search(plain, std::regex("(^volute |^|--)search ")) ? plain + " --evaluations 2"
                                                                        : plain;
}

Page page_of(const std::string& text) {
  Page page;
  std::istringstream lines(text);
  std::string language;
  Exchange* last = nullptr;
  bool is_first = false, in_file = false;
  for (std::string line; std::getline(lines, line);) {
    std::smatch name;
    if (std::exchange(is_first, line.starts_with("```")) && language == "toml" &&
        std::regex_match(line, name, std::regex("name = \"(\\w+)\""))) {
      page.files.push_back({name.str(1) + ".toml", ""});
      in_file = true;
    }
    if (is_first) {
      language = line.substr(3);
      in_file = false;
    } else if (in_file) {
      page.files.back().text += line + '\n';
    } else if (language == "sh" &&
               (line.starts_with("volute ") || line.starts_with("build/volute "))) {
      page.commands.push_back({hurried(line)});
    } else if (language == "console" && line.starts_with("$ ")) {
      last = &page.commands.emplace_back(Exchange{hurried(line.substr(2)), ""});
    } else if (language == "console" && line.starts_with("volute> ")) {
      last = &page.session.emplace_back(Exchange{hurried(line.substr(8)), ""});
    } else if (language == "console") {
      REQUIRE(last != nullptr);
      last->output += line + '\n';
    }
  }
  return page;
}

std::vector<std::string> split_at(const std::string& text, const std::string& separator) {
  std::vector<std::string> parts;
  return boost::iter_split(parts, text, boost::first_finder(separator));
}

void check_output(const Exchange& exchange, const std::string& output) {
  INFO(exchange.input << "\nprinted:\n" << output.substr(0, 3000));
  const std::vector<std::string> parts = split_at(exchange.output, "...\n");
  if (parts.size() == 1) CHECK(output == exchange.output);
  CHECK(output.starts_with(parts.front()));
  CHECK(output.ends_with(parts.back()));
  std::size_t place = 0;
  for (const std::string& part : parts) {
    place = output.find(part, place);
    REQUIRE(place != std::string::npos);
  }
}

/// A page may show two formulas that differ.
const std::string or_unequal = " || [ $? = 1 ]";

/// What the pages call ./program.
constexpr const char* fftw_program = R"(#include <fftw3.h>
int main(void) {
  double x[8] = {0};
  fftw_destroy_plan(fftw_plan_r2r_1d(8, x, x, FFTW_R2HC, FFTW_ESTIMATE));
})";

void check_page(const std::filesystem::path& file) {
  INFO(file);
  const Page page = page_of(read_file(file));
  const CProject folder({});
  for (const File& each : page.files) folder.write(each.name, each.text);
  if (contains(read_file(file), "./program")) {
    folder.write("program.c", fftw_program);
    CHECK(folder.output_of("cc " VOLUTE_CXX_FLAGS " program.c -lfftw3 -o program").empty());
  }
  std::string script;
  for (const Exchange& line : page.session) script += line.input + "\nhelp quit\n";
  folder.write("session", script);
  const std::vector<std::string> outputs =
      split_at(folder.output_of("volute explore session" + or_unequal),
               folder.output_of("echo help quit | volute explore"));
  REQUIRE(outputs.size() == page.session.size() + 1);
  for (std::size_t i = 0; i < page.session.size(); ++i) check_output(page.session[i], outputs[i]);
  for (const Exchange& command : page.commands)
    check_output(command,
                 folder.output_of(command.input + (command.output == "...\n" ? "" : or_unequal)));
}

TEST_CASE("the commands of the README and the manual work, and print what they show") {
  // For `volute run` in a build with AddressSanitizer.
  setenv("ASAN_OPTIONS", "verify_asan_link_order=0", 0);
  check_page(VOLUTE_CHECKOUT "/README.md");
  for (const auto& entry : std::filesystem::directory_iterator(VOLUTE_CHECKOUT "/docs")) {
    if (entry.path().extension() == ".md") check_page(entry.path());
  }
}

}  // namespace
}  // namespace volute::test
