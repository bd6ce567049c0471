// `volute explore`, from a script and at a terminal.

#include <poll.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "formula/text/read_file.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace volute::test {
namespace {

TEST_CASE("an error at the prompt names its line, and loses nothing") {
  const CProject folder({});
  folder.write("script",
               "\uFEFFA = DFT(4)\r\nA (x) I(2)  # a comment\r\naply Base\r\napply Rader\r\nA = "
               "DFT(\r\nreplace 1 IDFT(4)\r\napply CooleyTukey 9\r\nset isa "
               "mmx\r\nset\r\nnames\r\nshow unicode\r\nquit\r\nundo\r\n");
  const ProcessResult result = folder.shell("volute explore script");
  INFO(result.output);
  CHECK(result.status == 2);
  for (const char* part :
       {"script: line 3: 'aply' is no command and no name\nhint: did you mean apply?",
        "line 4: Rader does not apply to any term", "line 5: expected",
        "line 6: the identity for DFT(4) is false", "line 7: there is no term '9'", "line 8: "})
    CHECK(contains(result.output, part));
  CHECK(result.output.ends_with("\nA = DFT(4)\nDFT₄ ⊗ I₂\n"));
}

TEST_CASE("the prompt points into the line as it was typed, and says when data turns real") {
  const CProject folder({});
  folder.write("script",
               "radix = DFT(2)\nradix (x) radix * L(6, 2)\nI(2) (x) radx\nradix;\nshow matrix "
               "DFT(4)\napply Base\n");
  const std::string output = folder.shell("volute explore <script").output;
  INFO(output);
  for (const char* part :
       {"\n  radix (x) radix * L(6, 2)\n                  ^", "did you mean radix?",
        "type DFT(4) on a line of its own", "its code is for real data"})
    CHECK(contains(output, part));
}

TEST_CASE("after a search at the prompt, the other commands use its winner") {
  const CProject folder({});
  const auto last_output = [&](const std::string& before, const std::string& command) {
    folder.write("script", "set isa sse2\nDFT(64)\n" + before + "\nM = I(1)\n" + command + '\n');
    const std::string output = folder.output_of("volute explore script 2>/dev/null");
    return output.substr(output.find("M = I(1)"));
  };
  const std::string search = "search --search model --objective size";
  const std::string found =
      folder.output_of("volute " + search + " 'DFT(64)' --isa sse2 | grep -m1 v2:");
  const std::string replay = " --ruletree " + found.substr(0, found.size() - 1);
  for (const std::string command :
       {"show ruletree", "show formula", "show loops", "show dag", "show code", "gen --json"}) {
    INFO(command);
    CHECK(last_output(search, command) == last_output("", command + replay));
  }
  const std::string standard = last_output("", "gen --json");
  CHECK(last_output(search + "\nDFT(8)\nundo", "gen --json") != standard);
  CHECK(last_output(search, "gen --json --objective time") == standard);
  CHECK(last_output(search, "gen --json --search model") == standard);
  CHECK(last_output(search + "\nset search model", "gen --json") == standard);
  CHECK(last_output(search + " --precision f32", "gen --json") == standard);
}

TEST_CASE("a misspelt name gets a suggestion, and every command's help has an example") {
  const CProject folder({});
  for (const auto& [line, hint] : std::vector<std::pair<std::string, std::string>>{
           {"sohw 'DFT(4)'", "show"},
           {"show 'DFT(4)' --as latx", "latex"},
           {"expand 'DFT(4)' --rule cooly-tukey", "CooleyTukey"},
           {"gen 'DFT(4)' --precison f32", "--precision"}})
    CHECK(contains(folder.shell("volute " + line).output, "did you mean " + hint + '?'));
  for (const std::string command : {"gen", "verify", "bench", "search", "calibrate", "lib", "apply",
                                    "equal", "show", "rules", "expand", "explore"})
    CHECK(
        contains(folder.output_of("volute " + command + " --help"), "Example: volute " + command));
}

/// The prompt, behind a pseudo-terminal.
class Terminal {
 public:
  explicit Terminal(const char* no_colour) {
    const std::string state = "XDG_STATE_HOME=" + folder_.path().string(),
                      colour = std::string("NO_COLOR=") + no_colour;
    child_ = forkpty(&master_, nullptr, nullptr, nullptr);
    if (child_ != 0) return;
    execlp("env", "env", "TERM=xterm", state.c_str(), colour.c_str(), VOLUTE_PROGRAM, "explore",
           nullptr);
    _exit(1);
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() {
    kill(child_, SIGKILL);
    waitpid(child_, nullptr, 0);
    close(master_);
  }

  /// Gives what is printed up to the awaited text, or up to a long silence.
  [[nodiscard]] std::string type(const std::string& keys,
                                 const std::string& awaited = "\nvolute> ") const {
    std::string text;
    std::array<char, 4096> buffer{};
    pollfd ready{master_, POLLIN, 0};
    CHECK(write(master_, keys.data(), keys.size()) == count_of(keys));
    for (ssize_t count = 1; count > 0 && !contains(text, awaited) && poll(&ready, 1, 30'000) > 0;) {
      count = read(master_, buffer.data(), buffer.size());
      text.append(buffer.data(), std::max<ssize_t>(count, 0));
    }
    return text;
  }

  /// Waits until the prompt sleeps, so that a signal meets it reading.
  void settle() const {
    while (!contains(read_file("/proc/" + std::to_string(child_) + "/stat"), ") S ")) usleep(1000);
  }

 private:
  TemporaryFolder folder_;
  int master_ = -1;
  pid_t child_ = -1;
};

TEST_CASE("at a terminal the prompt completes, remembers, and survives Ctrl-C") {
  const Terminal terminal("");
  CHECK(contains(terminal.type(""), "help"));
  CHECK(contains(terminal.type("DFT(8) ⊗ I(1)\n"), "\033[33m[1]"));
  CHECK(contains(terminal.type("app\tSplitR\t\n"), "SplitRadix\033[0m on DFT(8)"));
  CHECK(contains(terminal.type("undo\n"), "DFT(8) (x) I(1)"));
  CHECK(contains(terminal.type("\033[A\n"), "nothing to undo"));
  terminal.settle();
  CHECK(contains(terminal.type("\003"), "volute> "));
  CHECK(contains(terminal.type("DFT(32)\n"), "DFT(32)"));
  // This prints more than a terminal holds, so it cannot end before it is stopped.
  CHECK(contains(terminal.type("expand --all\n", "v2:"), "v2:"));
  CHECK(contains(terminal.type("\003"), "interrupted"));
  CHECK(contains(terminal.type("show unicode\n"), "DFT₃₂"));

  const Terminal plain("1");
  CHECK(contains(plain.type(""), "help"));
  CHECK(contains(plain.type("DFT(8) (x) I(2)\n"), "  [1] DFT(8)"));
}

}  // namespace
}  // namespace volute::test
