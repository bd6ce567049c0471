#include "fftw/sources.hpp"

#include <boost/algorithm/string/replace.hpp>

namespace volute::fftw {

std::string in_precision(std::string_view text, Precision precision) {
  std::string result =
      boost::replace_all_copy(std::string(text), "fftw_real", c_name_of(precision));
  if (precision == Precision::F64) return result;
  boost::replace_all(result, "fftw_", "fftwf_");
  boost::replace_all(result, "dfftwf_", "sfftw_");
  return result;
}

std::string_view header_text() {
  return
#include "fftw_header.inc"
      ;
}

std::string_view interface_text() {
  return
#include "fftw_interface.inc"
      ;
}

}  // namespace volute::fftw
