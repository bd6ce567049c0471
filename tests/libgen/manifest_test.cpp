// What `volute lib` makes of manifests, good and bad, and what it does to its folder.

#include <nlohmann/json.hpp>

#include "libgen/manifest.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace volute::test {
namespace {

using Names = std::vector<std::string>;

const std::string manifest_top = "name = \"my\"\nisa = \"scalar\"\n",
                  a_transform = "[[transform]]\nformula = \"DFT(8)\"\n";

TEST_CASE("a manifest names its functions and its look-ups") {
  const TemporaryFolder folder;
  write_files(folder.path(), {{"m.toml", R"toml(version = 1
name = "my"
precision = ["f32", "f64"]
stride = 2
[[transform]]
formula = "RDFT(2^n)"
n = 3
[[transform]]
formula = "DCT2([n, n])"
n = [4, 6]
precision = "f32"
in-stride = 3
[[transform]]
name = "jpeg"
formula = "DCT2([8, 8])"
precision = "f64"
wisdom = "w"
)toml"}});
  const Manifest manifest = read_manifest(folder.path() / "m.toml");
  Names found;
  for (const ManifestEntry& entry : manifest.entries)
    found.push_back(entry.options.name.value() + ' ' + entry.lookup + ' ' +
                    std::to_string(entry.size));
  CHECK(found == Names{"my_rdft_8_f32 my_rdft_f32 8", "my_rdft_8_f64 my_rdft_f64 8",
                       "my_dct2_4x4_f32 my_dct2_2d_f32 4", "my_dct2_6x6_f32 my_dct2_2d_f32 6",
                       "my_jpeg_f64  0"});
  const Options& grid = manifest.entries[2].options;
  CHECK(std::tuple(grid.isa, grid.layout.in.stride.at(0), grid.layout.out.stride.at(0)) ==
        std::tuple("portable", 3, 2));
  CHECK(manifest.entries[4].options.wisdom == folder.path() / "w");
}

TEST_CASE(
    "a bad manifest gets its file and line and status 2, and leaves the earlier output whole") {
  const CProject folder({});
  folder.write("m.toml", manifest_top + a_transform);
  const std::string contents = "cat out/* | cksum; ls -A . out",
                    before =
                        folder.output_of("volute lib m.toml -o out >/dev/null 2>&1; " + contents);
  const std::string top = manifest_top, one = a_transform;
  const std::vector<std::pair<std::string, std::string>> cases{
      {top + "precison = 'f32'\n" + one,
       "line 3: unknown key 'precison'\nhint: did you mean precision?"},
      {top + one + "formla = 'DFT(8)'",
       "line 5: unknown key 'formla'\nhint: did you mean formula?"},
      {top + one + "fftw_api = true", "line 5: 'fftw_api' is for the whole library"},
      {top + "fftw_api = 'yes'\n" + one, "line 3: 'fftw_api' has the wrong type"},
      {top + one + "batch = 2.5", "line 5: 'batch' has the wrong type"},
      {top + one + "precision = ['f32', 'f16']", "line 5: --precision cannot be 'f16'"},
      {top + one + "precision = []", "line 5: the list 'precision' is empty"},
      {top + one + one,
       "line 5: two functions have the name my_dft_8_f64; the other is from m.toml: line 3"},
      {top + one + "name = 'a'\n" + one + "name = 'A'", "line 6: two functions have the name"},
      {top + "[[transform]]\nformula = 'DFT(8'", "line 4: expected"},
      {top + "[[transform]]\nformula = 'DCT1(n)'\nn = [4, 1]", "line 4: "},
      {top + "[[transform]]\nformula = 'DFT(n)'", "line 4: the formula has an n"},
      {top + one + "n = 4", "line 5: the formula has no n"},
      {top + one + "ruletree = 'v2:Base'", "line 3: "},
      {top + "[[transform]]\nformula = 'DFT(n)'\nn = 4\n[[transform]]\nformula = 'DFT(n)'\nn "
             "= 8\nsplit = true",
       "line 6: the look-up my_dft_f64"},
      {top + one + "name = '../x'", "line 5: the name 'my_../x' is not a C identifier"},
      {"name = '../my'\n" + one, "line 1: the name '../my' is not"},
      {"name = 'a */ b'\n" + one, "line 1: the name"},
      {"name = 'math'\n" + one, "line 1: the name 'math' belongs"},
      {"name = 'my'\nfftw_api = true\ntarget = 'cuda'\n" + one,
       "line 4: FFTW's interface has no meaning on a GPU"},
      {"version = 2\n" + top + one, "line 1: this Volute reads manifests of version 1"},
      {one, "line 1: the library has no name"},
      {top + "[transform]\nformula = 'DFT(8)'", "line 3: the manifest lists no transforms"},
      {top + "[[transform]]\nformula = DFT(8)", "line 4: "}};
  for (const auto& [text, message] : cases) {
    folder.write("m.toml", text);
    const ProcessResult result = folder.shell("volute lib m.toml -o out");
    INFO(text << '\n' << result.output);
    CHECK(result.status == 2);
    CHECK(contains(result.output, "error: m.toml: " + message));
  }
  folder.write("m.toml",
               top + "search = 'dp'\n[[transform]]\nformula = 'DFT(n)'\nn = [1024, 2048]");
  CHECK(folder.shell("TMPDIR=. timeout -s INT 1 volute lib m.toml -o out").status == 124);
  CHECK(folder.output_of(contents) == before);
}

TEST_CASE("a manifest with CRLF, a byte-order mark and capitals reads like a clean one") {
  const CProject folder({});
  folder.write("a.toml", manifest_top + "precision = \"f32\"\n" + a_transform);
  folder.write(
      "b.toml",
      "\uFEFFname = \"my\"\r\nisa = \"Scalar\"\r\nprecision = "
      "\"F32\"\r\n[[transform]]\r\nformula = \"\"\"fft(8) # n points */ ?\?/\r\n\"\"\"\r\n");
  CHECK(folder.shell("volute lib a.toml -o a && volute lib b.toml -o b && diff -r a b").status ==
        0);
}

TEST_CASE("lib rewrites only what has changed, and removes only what it wrote") {
  const CProject folder({});
  const auto update = [&](const std::string& more) {
    folder.write("m.toml", manifest_top + a_transform + more);
    return nlohmann::json::parse(folder.output_of("volute lib m.toml -o out --json 2>/dev/null"));
  };
  update("[[transform]]\nformula = 'DHT(8)'");
  CHECK(
      folder.output_of("cp out/my_dht_8_f64.c out/my_copy.c && touch -d 2001-01-01 out/*").empty());
  CHECK(update("[[transform]]\nformula = 'DHT(8)'")["written"].empty());
  CHECK(update("")["removed"] == Names{"my_dht_8_f64.c"});
  CHECK(folder.output_of("find out -type f ! -newermt 2002-01-01 | sort") ==
        "out/my.pc\nout/my_copy.c\nout/my_dft_8_f64.c\n");

  folder.write("CMakeLists.txt", "mine");
  const ProcessResult refused = folder.shell("volute lib m.toml");
  CHECK(refused.status == 2);
  CHECK(contains(refused.output, "CMakeLists.txt is there already"));
  CHECK(folder.output_of("cat CMakeLists.txt; ls") == "mineCMakeLists.txt\nm.toml\nout\n");
}

}  // namespace
}  // namespace volute::test
