# For a wheel that needs only glibc: all other libraries are linked in, from Debian's archives.
if(NOT VOLUTE_ASMJIT)
  message(FATAL_ERROR "A wheel that stands alone needs asmjit, so that it needs no C compiler")
endif()

# libgcc stays shared, since glibc unwinds a thread with that one.
add_link_options(-static-libstdc++ LINKER:--gc-sections,--as-needed)
set(LIBEDIT_LIBRARY -l:libedit.a -l:libtinfo.a -l:libbsd.a -l:libmd.a)
# Debian has no archive of it.
set(MIMALLOC_LIBRARY "")

foreach(package libasmjit-dev libbsd-dev libcli11-dev libedit-dev libfmt-dev libmd-dev libncurses-dev
                libtomlplusplus-dev nlohmann-json3-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} DESTINATION ${SKBUILD_METADATA_DIR}/licenses/${package} RENAME copyright)
endforeach()
