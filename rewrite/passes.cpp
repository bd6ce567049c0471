#include "rewrite/passes.hpp"

#include <array>

#include "rewrite/identities/identities.hpp"
#include "rewrite/lower/lower.hpp"

namespace volute {

Program to_loops(const Formula& expansion, const Arrays& arrays, Target target,
                 const PassObserver& observer) {
  struct Pass {
    std::string_view name;
    void (*run)(Program&, const Target&);
  };
  static constexpr std::array pipeline{
      Pass{"tidy loops", tidy_loops},
      Pass{"skip copies", skip_copies},
      Pass{"join mirror images", join_mirror_images},
      Pass{"tile stages", tile_stages},
      Pass{"factor twiddles", factor_twiddles},
      Pass{"vectorise", vectorise},
      Pass{"choose layouts", choose_layouts},
      Pass{"run in place", run_in_place},
      Pass{"tile depth first", tile_depth_first},
      Pass{"unroll stages", unroll_stages},
      Pass{"share among threads", share_among_threads},
      Pass{"assign storage", assign_storage},
  };

  const auto* root = expansion.as<spl::Tagged>();
  if (root != nullptr && root->schedule.has(Choice::Serial)) target.threads = 1;
  Program program = lower(simplify(expansion), arrays, target);
  if (observer) observer("lower and merge", program);
  for (const Pass& pass : pipeline) {
    pass.run(program, target);
    if (observer) observer(pass.name, program);
  }
  add_diagonals(program.buffers, arrays.diagonals);
  return program;
}

}  // namespace volute
