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

std::vector<File> headers() {
  constexpr const char* c =
#include "fftw_header.inc"
      ;
  constexpr const char* legacy_fortran =
#include "fftw_legacy_fortran.inc"
      ;
  constexpr const char* fortran =
#include "fftw_fortran.inc"
      ;
  return {{"fftw3.h", c}, {"fftw3.f", legacy_fortran}, {"fftw3.f03", fortran}};
}

std::string_view interface_text() {
  return
#include "fftw_interface.inc"
      ;
}

}  // namespace volute::fftw
