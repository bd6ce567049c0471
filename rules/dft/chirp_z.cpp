// The chirp z-transform, as a convolution between two chirps.
#include "formula/spl/blocks.hpp"
#include "formula/spl/constructors.hpp"
#include "rules/dft/convolutions.hpp"
#include "rules/rule.hpp"

namespace volute::rules {

// As in Bluestein's rule, jk = (j² + k² - (k - j)²)/2. Each block of the input meets its own part
// of the chirp in k - j. The sum over the blocks is taken on their spectra, so one transform leads
// back.
extern const Rule chirp_blocks{
    .name = "ChirpBlocks",
    .identity =
        "CZT(n, m, f0, df) = C * Take(m, l) * IDFT(l) * (Ones(1, k) (x) I(l)) * D * (I(k) (x) "
        "DFT(l) * Pad(l, b)) * Pad(kb, n) * M",
    .where =
        "k blocks of b <= l - m + 1 values hold the input; "
        "M and C are the diagonals of the chirps in j and in k; "
        "D is 1/l times the diagonal of the spectra of each block's part of the chirp in k - j",
    .applications =
        [](const Formula& f) {
          std::vector<RuleApplication> applications;
          if (!f.is<spl::ChirpZ>()) return applications;
          for (const Size length : block_lengths(f.cols(), f.rows())) {
            const Size k = blocks_for(f.cols(), f.rows(), length).count;
            applications.push_back({{length}, {dft(length, 1), dft(length, -1)}});
            if (k > 1) applications.back().children.push_back(ones(1, k));
          }
          return applications;
        },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Size n = f.cols(), m = f.rows(), length = application.parameters[0];
          const auto [k, b] = blocks_for(n, m, length);
          const Chirps& chirps = chirps_of(f);
          // Entry d of a block's kernel is for k - j = d modulo the length.
          const auto place_in_chirp = [=, b = b](Size i) -> std::optional<Size> {
            const Size d = i % length, place = (d < m ? d : d - length) - i / length * b + n - 1;
            return (d < m || length - d < b) && place >= 0 ? std::optional(place) : std::nullopt;
          };
          const Formula spectra =
              row_sums(tensor(identity(k), scaled(Scalar(1) / Scalar(length), dft(length))) *
                       diagonal(chirps.kernel.rearranged(k * length, place_in_chirp)));
          const Formula sum = k > 1 ? application.children[2] : identity(1);
          return diagonal(chirps.after) * take(m, length) * application.children[0] *
                 tensor(sum, identity(length)) * spectra *
                 tensor(identity(k), application.children[1] * pad(length, b)) * pad(k * b, n) *
                 diagonal(chirps.before);
        }};

}  // namespace volute::rules
