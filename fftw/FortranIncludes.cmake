# Fortran's include files, derived from the C header: fftw3.f has the constants for the legacy
# interface, and fftw3.f03 also binds each function. It reads `declarations` and `header_folder`.

# How Fortran declares an argument of a C type.
function(volute_fortran_argument result type real)
  set(array "dimension(*), intent(inout)")
  if(type MATCHES "^const")
    set(array "dimension(*), intent(in)")
  endif()
  string(REGEX REPLACE "^const " "" type "${type}")
  set(spellings
    "int|unsigned|fftw_r2r_kind"       "integer(C_INT), value"
    "size_t"                           "integer(C_SIZE_T), value"
    "double"                           "real(C_DOUBLE), value"
    "fftw_plan|void\\*|FILE\\*"        "type(C_PTR), value"
    "callback"                         "type(C_FUNPTR), value"
    "double\\*"                        "real(C_DOUBLE), intent(out)"
    "int\\*|fftw_r2r_kind\\*"          "integer(C_INT), ${array}"
    "char\\*"                          "character(C_CHAR), ${array}"
    "fftw_real\\*"                     "real(C_${real}), ${array}"
    "fftw_complex\\*"                  "complex(C_${real}_COMPLEX), ${array}"
    "fftw_iodim\\*"                    "type(fftw_iodim), ${array}"
    "fftw_iodim64\\*"                  "type(fftw_iodim64), ${array}")
  while(spellings)
    list(POP_FRONT spellings pattern spelling)
    if(type MATCHES "^(${pattern})$")
      set(${result} "${spelling}" PARENT_SCOPE)
      return()
    endif()
  endwhile()
  message(FATAL_ERROR "Fortran has no spelling for the type '${type}'")
endfunction()

# The types and the interface block of one precision, before volute_fftw_text.
function(volute_fortran_interface result real)
  set(text "
type, bind(C) :: fftw_iodim
  integer(C_INT) :: n, is, os
end type
type, bind(C) :: fftw_iodim64
  integer(C_INTPTR_T) :: n, is, os
end type

interface
")
  string(REGEX REPLACE "[ \n]+" " " prototypes "${declarations}")
  string(REGEX REPLACE "[a-z]+ \\(\\*([a-z]+)\\)\\(([^()]|\\([^()]*\\))*\\)" "callback \\1" prototypes "${prototypes}")
  string(REGEX MATCHALL "[a-z_*]+ fftw_[a-z0-9_]+\\([^()]*\\)" prototypes "${prototypes}")
  foreach(prototype IN LISTS prototypes)
    string(REGEX MATCH "^([^ ]+) ([^(]+)\\( ?(.*)\\)$" ignored "${prototype}")
    set(type ${CMAKE_MATCH_1})
    set(name ${CMAKE_MATCH_2})
    string(REPLACE ", " ";" parameters "${CMAKE_MATCH_3}")
    list(REMOVE_ITEM parameters void)
    set(names "")
    set(lines "")
    foreach(parameter IN LISTS parameters)
      string(REGEX MATCH "^(.*) ([^ ]+)$" ignored "${parameter}")
      list(APPEND names ${CMAKE_MATCH_2})
      volute_fortran_argument(spelling "${CMAKE_MATCH_1}" ${real})
      string(APPEND lines "    ${spelling} :: ${CMAKE_MATCH_2}\n")
    endforeach()
    list(JOIN names ", " names)
    if(type STREQUAL "void")
      set(head subroutine)
    elseif(type MATCHES "^(int|double)$")
      volute_fortran_argument(head ${type} ${real})
      string(REPLACE ", value" " function" head "${head}")
    else()
      set(head "type(C_PTR) function")
    endif()
    string(REGEX MATCH "[a-z]+$" word "${head}")
    string(APPEND text "  ${head} ${name} &\n      (${names}) bind(C)\n    import\n${lines}  end ${word}\n")
  endforeach()
  set(${result} "${text}end interface\n" PARENT_SCOPE)
endfunction()

function(volute_write_fortran_includes)
  file(READ ${header_folder}/fftw3.h header)
  string(REGEX MATCHALL "#define FFTW_[A-Z0-9_]+ \\(?-?[0-9a-fx]+[U)\n]" flags "${header}")
  string(REGEX MATCH "enum {([^}]*)}" ignored "${header}")
  string(REGEX MATCHALL "FFTW_[A-Z0-9]+" kinds "${CMAKE_MATCH_1}")
  set(constants "")
  foreach(kind IN LISTS kinds)
    list(FIND kinds ${kind} value)
    list(APPEND constants ${kind} ${value})
  endforeach()
  foreach(flag IN LISTS flags)
    string(REGEX MATCH "(FFTW_[A-Z0-9_]+) \\(?(-?[0-9a-fx]+)" ignored "${flag}")
    math(EXPR value ${CMAKE_MATCH_2})
    list(APPEND constants ${CMAKE_MATCH_1} ${value})
  endforeach()

  set(legacy "! The constants of FFTW's interface for legacy Fortran.\n")
  set(modern "! FFTW's interface for Fortran 2003. It needs the module iso_c_binding.\n")
  string(APPEND modern "integer, parameter :: C_FFTW_R2R_KIND = C_INT\n")
  while(constants)
    list(POP_FRONT constants name value)
    string(APPEND legacy "      INTEGER ${name}\n      PARAMETER (${name}=${value})\n")
    string(APPEND modern "integer(C_INT), parameter :: ${name} = ${value}\n")
  endwhile()
  foreach(real double float)
    string(TOUPPER ${real} kind)
    volute_fortran_interface(text ${kind})
    volute_fftw_text(text "${text}" ${real})
    string(APPEND modern "${text}")
  endforeach()
  file(CONFIGURE OUTPUT ${header_folder}/fftw3.f CONTENT "@legacy@" @ONLY)
  file(CONFIGURE OUTPUT ${header_folder}/fftw3.f03 CONTENT "@modern@" @ONLY)
endfunction()

volute_write_fortran_includes()
