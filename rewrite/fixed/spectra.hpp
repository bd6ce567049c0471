// One loop has one exponent for all of its products, which has to suit its largest factor. Rader's
// rules multiply bin 0 by 1 and the other bins by about 1/√p, so those would lose half their bits.
#pragma once

#include "formula/spl/formula.hpp"

namespace volute {

/// The same matrix. Each spectrum that starts with a 1 far above its other entries starts with a
/// power of two of their size instead, after a stage that divides bin 0 by that.
Formula with_level_spectra(const Formula& expansion);

}  // namespace volute
