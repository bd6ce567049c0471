#include "formula/text/vocabulary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "formula/error.hpp"
#include "formula/spl/blocks.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/run_time.hpp"
#include "formula/spl/transforms.hpp"
#include "formula/text/edit_distance.hpp"
#include "formula/text/entry_files.hpp"

namespace volute {
namespace {

using Args = const Arguments&;

constexpr Size any_number = std::numeric_limits<Size>::max();

template <Family family>
Formula make_transform(Args args) {
  return transform(
      family, args.is_list(0) ? args.list(0).all(&Arguments::size) : std::vector{args.size(0)});
}

Formula make_dft(Args args) {
  return args.count() == 1 ? make_transform<Family::Dft>(args) : dft(args.size(0), args.integer(1));
}

Formula make_twiddles(Args args) {
  const Size n = args.size(0), m = args.integer(1);
  const Size root = args.count() > 2 ? args.integer(2) : -1;
  return twiddles(n, m, root, args.count() > 3 ? args.integer(3) : n);
}

Formula make_butterfly(Args args) {
  if (args.integer(0) != 2) throw BadInput("F has only the size 2", "use DFT(n) for other sizes");
  return butterfly();
}

/// LaTeX leaves out the brackets of a list that is the only argument.
Arguments entries_in(Args args) { return args.count() > 1 ? args : args.list(0); }

Formula make_diagonal(Args args) {
  if (args.count() == 1 && args.is_file(0)) return args.in_file(0, diagonal_in_file);
  if (args.count() == 1 && args.has_declaration(0)) return args.run_time_diagonal(0);
  return diagonal(entries_in(args).all(&Arguments::scalar));
}

template <bool inverse>
Formula make_shift(Args args) {
  return fft_shift(args.is_list(0) ? args.list(0).all(&Arguments::size) : std::vector{args.size(0)},
                   inverse);
}

Formula make_window(Args args) {
  const std::string name = args.word(0);
  return window(name, args.size(1),
                args.count() > 2 ? std::optional(args.scalar(2)) : std::nullopt);
}

Formula make_matrix(Args args) {
  if (args.is_file(0)) return args.in_file(0, matrix_in_file);
  const Arguments rows = args.list(0);
  const Size cols = rows.count() > 0 ? rows.list(0).count() : 0;
  std::vector<Scalar> entries;
  for (Size i = 0; i < rows.count(); ++i) {
    const std::vector<Scalar> row = rows.list(i).all(&Arguments::scalar);
    if (count_of(row) != cols) {
      throw BadInput(fmt::format("row {} has {} entries, but row 0 has {}", i, row.size(), cols),
                     "all rows of a matrix must have one length");
    }
    // Now that two rows agree, the others probably will.
    if (i == 1) entries.reserve(std::min<Size>(rows.count() * cols, syntax::max_text_bytes / 2));
    entries.insert(entries.end(), row.begin(), row.end());
  }
  return matrix(rows.count(), cols, std::move(entries));
}

Formula make_phase(Args args) {
  const std::vector<Size> coefficients = args.list(2).all(&Arguments::integer);
  std::array<Size, 3> polynomial{};
  if (coefficients.size() > polynomial.size()) {
    throw BadInput("Phase has too many coefficients", "its polynomial is at most quadratic");
  }
  std::ranges::copy(coefficients, polynomial.begin());
  return phase(args.size(0), args.integer(1), polynomial);
}

Formula make_tagged(Args args) {
  Schedule schedule;
  for (Size i = 1; i < args.count(); ++i) schedule = schedule | args.setting(i);
  return tagged(args.formula(0), schedule);
}

// clang-format off
constexpr std::array words{
    Word{"DFT(n), DFT(n, k) or DFT([n1, n2, ...])", 1, 2, make_dft},
    Word{"IDFT(n) or IDFT([n1, n2, ...])", 1, 1, make_transform<Family::Idft>},
    Word{"RDFT(n) or RDFT([n1, n2, ...])", 1, 1, make_transform<Family::Rdft>},
    Word{"IRDFT(n) or IRDFT([n1, n2, ...])", 1, 1, make_transform<Family::Irdft>},
    Word{"DCT1(n) or DCT1([n1, n2, ...])", 1, 1, make_transform<Family::Dct1>},
    Word{"DCT2(n) or DCT2([n1, n2, ...])", 1, 1, make_transform<Family::Dct2>},
    Word{"DCT3(n) or DCT3([n1, n2, ...])", 1, 1, make_transform<Family::Dct3>},
    Word{"DCT4(n) or DCT4([n1, n2, ...])", 1, 1, make_transform<Family::Dct4>},
    Word{"DST1(n) or DST1([n1, n2, ...])", 1, 1, make_transform<Family::Dst1>},
    Word{"DST2(n) or DST2([n1, n2, ...])", 1, 1, make_transform<Family::Dst2>},
    Word{"DST3(n) or DST3([n1, n2, ...])", 1, 1, make_transform<Family::Dst3>},
    Word{"DST4(n) or DST4([n1, n2, ...])", 1, 1, make_transform<Family::Dst4>},
    Word{"DCT5(n) or DCT5([n1, n2, ...])", 1, 1, make_transform<Family::Dct5>},
    Word{"DCT6(n) or DCT6([n1, n2, ...])", 1, 1, make_transform<Family::Dct6>},
    Word{"DCT7(n) or DCT7([n1, n2, ...])", 1, 1, make_transform<Family::Dct7>},
    Word{"DCT8(n) or DCT8([n1, n2, ...])", 1, 1, make_transform<Family::Dct8>},
    Word{"DST5(n) or DST5([n1, n2, ...])", 1, 1, make_transform<Family::Dst5>},
    Word{"DST6(n) or DST6([n1, n2, ...])", 1, 1, make_transform<Family::Dst6>},
    Word{"DST7(n) or DST7([n1, n2, ...])", 1, 1, make_transform<Family::Dst7>},
    Word{"DST8(n) or DST8([n1, n2, ...])", 1, 1, make_transform<Family::Dst8>},
    Word{"DHT(n) or DHT([n1, n2, ...])", 1, 1, make_transform<Family::Dht>},
    Word{"R2HC(n) or R2HC([n1, n2, ...])", 1, 1, make_transform<Family::R2hc>},
    Word{"HC2R(n) or HC2R([n1, n2, ...])", 1, 1, make_transform<Family::Hc2r>},
    Word{"WHT(n) or WHT([n1, n2, ...])", 1, 1, make_transform<Family::Wht>},
    Word{"MDCT(n)", 1, 1, make_transform<Family::Mdct>},
    Word{"IMDCT(n)", 1, 1, make_transform<Family::Imdct>},
    Word{"CZT(n, m, f0, df)", 4, 4,
         [](Args a) { return chirp_z(a.size(0), a.size(1), a.scalar(2), a.scalar(3)); }},
    Word{"I(n)", 1, 1, [](Args a) { return identity(a.size(0)); }},
    Word{"J(n)", 1, 1, [](Args a) { return reversal(a.size(0)); }},
    Word{"F(2)", 1, 1, make_butterfly},
    Word{"L(n, k)", 2, 2, [](Args a) { return stride(a.size(0), a.integer(1)); }},
    Word{"T(n, m), T(n, m, k) or T(n, m, k, order)", 2, 4, make_twiddles},
    Word{"Diag([d0, d1, ...]), Diag(@FILE), Diag(real w[n]) or Diag(A * complex h[n])", 1, any_number, make_diagonal},
    Word{"Mat([[a, b], [c, d]]) or Mat(@FILE)", 1, 1, make_matrix},
    Word{"Perm([p0, p1, ...])", 1, any_number,
         [](Args a) { return permutation(entries_in(a).all(&Arguments::integer)); }},
    Word{"Take(k, n)", 2, 2, [](Args a) { return take(a.size(0), a.size(1)); }},
    Word{"Pad(n, k)", 2, 2, [](Args a) { return pad(a.size(0), a.size(1)); }},
    Word{"Circulant(n, [h0, h1, ...])", 2, 2,
         [](Args a) { return circulant(a.size(0), a.list(1).all(&Arguments::scalar)); }},
    Word{"FIR(n, [h0, h1, ...])", 2, 2,
         [](Args a) { return fir(a.size(0), a.list(1).all(&Arguments::scalar)); }},
    Word{"Slice(n, first, count)", 3, 3, [](Args a) { return slice(a.size(0), a.integer(1), a.size(2)); }},
    Word{"FFTShift(n) or FFTShift([n1, n2, ...])", 1, 1, make_shift<false>},
    Word{"IFFTShift(n) or IFFTShift([n1, n2, ...])", 1, 1, make_shift<true>},
    Word{"Window(hann, n) or Window(kaiser, n, beta)", 2, 3, make_window},
    Word{"Map(n, x -> EXPR) or Map(n, (a, b) -> EXPR)", 2, 2, [](Args a) { return a.map(a.size(0), 1); }},
    Word{"VStack(A, B, ...)", 1, any_number, [](Args a) { return a.stack(spl::Stack::Kind::Column); }},
    Word{"HStack(A, B, ...)", 1, any_number, [](Args a) { return a.stack(spl::Stack::Kind::Row); }},
    Word{"Ones(rows, columns)", 2, 2, [](Args a) { return ones(a.size(0), a.size(1)); }},
    Word{"Rotate(n, s)", 2, 2, [](Args a) { return rotation(a.size(0), a.integer(1)); }},
    Word{"Residues(k, m, a, b)", 4, 4,
         [](Args a) { return residues(a.size(0), a.size(1), a.integer(2), a.integer(3)); }},
    Word{"Powers(p, g)", 2, 2, [](Args a) { return powers(a.size(0), a.integer(1)); }},
    Word{"Phase(n, order, [c0, c1, c2])", 3, 3, make_phase},
    Word{"RowSums(A)", 1, 1, [](Args a) { return row_sums(a.formula(0)); }},
    Word{"RC(A)", 1, 1, [](Args a) { return interleaved(a.formula(0)); }},
    Word{"Pack(n)", 1, 1, [](Args a) { return pack(a.size(0)); }},
    Word{"Unpack(n)", 1, 1, [](Args a) { return unpack(a.size(0)); }},
    Word{"Conj(n)", 1, 1, [](Args a) { return conjugation(a.size(0)); }},
    Word{"RealPart(n)", 1, 1, [](Args a) { return real_projection(a.size(0)); }},
    Word{"Fold(k, m)", 2, 2, [](Args a) { return fold(a.size(0), a.size(1)); }},
    Word{"Transpose(A)", 1, 1, [](Args a) { return transpose_in_order(a.formula(0)); }},
    Word{"Adjoint(A)", 1, 1, [](Args a) { return adjoint_in_order(a.formula(0)); }},
    Word{"Tensor(A, B, ...)", 1, any_number,
         [](Args a) { return tensor(a.all(&Arguments::formula)); }},
    Word{"DirectSum(A, B, ...)", 1, any_number,
         [](Args a) { return direct_sum(a.all(&Arguments::formula)); }},
    Word{"Compose(A, B, ...)", 1, any_number,
         [](Args a) { return a.composed(); }},
    Word{"Tag(A, setting, ...)", 2, any_number, make_tagged},
};
// clang-format on

std::string_view name_of(const Word& word) { return word.usage.substr(0, word.usage.find('(')); }

/// The spelling under which a name is looked up.
std::string canonical(std::string_view name) {
  std::string key = lower_case(name);
  if (key.ends_with("fft")) key[key.size() - 3] = 'd';
  if (!key.starts_with("dct") && !key.starts_with("dst")) return key;
  // The type may follow a dash of any kind, and may be a Roman numeral.
  const std::string type = key.substr(std::min(key.find_first_of("0123456789iv", 3), key.size()));
  constexpr std::array numerals{"i", "ii", "iii", "iv", "v", "vi", "vii", "viii"};
  const auto* numeral = std::ranges::find(numerals, type);
  const bool only_dash = std::none_of(key.begin() + 3, key.end() - count_of(type),
                                      [](char c) { return c >= 'a' && c <= 'z'; });
  if (!only_dash) return key;
  return key.substr(0, 3) +
         (numeral == numerals.end() ? type : std::to_string(numeral - numerals.begin() + 1));
}

const Word* word_for(const std::string& key) {
  for (const Word& word : words) {
    if (name_of(word).size() == key.size() && lower_case(name_of(word)) == key) return &word;
  }
  return nullptr;
}

std::string suggestion(std::string_view key) {
  const auto distance = [&](const Word& word) {
    return edit_distance(key, canonical(name_of(word)));
  };
  const Word& nearest = *std::ranges::min_element(
      words, [&](const Word& a, const Word& b) { return distance(a) < distance(b); });
  if (key.starts_with("idct") || key.starts_with("idst") || key == "idht" || key == "iwht") {
    return "types 2 and 3 of a DCT or DST undo each other, as do 6 and 7, and the other types, DHT "
           "and WHT undo themselves; with --norm ortho the scale comes out right";
  }
  if (key == "prdft" || key == "iprdft" || key == "mddft")
    return "SPIRAL's PRDFT(n, -1) is RC(RDFT(n)) here, and its MDDFT([k, m], -1) is DFT([k, m]); "
           "without the -1, SPIRAL's exponent has the other sign";
  if (key == "dct" || key == "dst") return "give the type, from 1 to 8: the usual DCT is DCT2(n)";
  if (distance(nearest) <= 2 && distance(nearest) < key.size()) {
    return fmt::format("did you mean {}?", nearest.usage);
  }
  std::string hint = "the matrices are";
  for (const Word& word : words) hint += fmt::format(" {},", name_of(word));
  hint.pop_back();
  return hint;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::vector<std::string> word_names() {
  std::vector<std::string> names;
  names.reserve(words.size());
  for (const Word& word : words) names.emplace_back(name_of(word));
  return names;
}

bool is_word(std::string_view name) { return word_for(canonical(name)) != nullptr; }

const Word& find_word(std::string_view name) {
  const std::string key = canonical(name);
  if (const Word* word = word_for(key)) return *word;
  throw BadInput(fmt::format("unknown name '{:.60}'", name), suggestion(key.substr(0, 60)));
}

}  // namespace volute
