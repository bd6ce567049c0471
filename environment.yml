# What Volute needs, from conda-forge. The scripts make their environments of this list where there
# is no apt or no root, and read it only as far as the section that they need. The last section
# exists only for x86-64.
name: volute
channels:
  - conda-forge
  - nodefaults
dependencies:
  # build
  - gxx>=12
  - binutils
  - cmake>=3.21
  - ninja
  - make
  - ccache
  - libboost-headers
  - cli11>=2
  - fmt>=9
  - nlohmann_json>=3
  - tomlplusplus>=3
  - libedit
  - mimalloc
  - fftw
  # python
  - python>=3.10
  - pip
  # test
  - catch2
  - gfortran
  - clang
  - clangxx
  - lld
  - llvm-openmp
  - llvm-tools
  - simde
  - git
  - pkg-config
  - graphviz
  - libxml2
  - openmpi
  - fftw=*=mpi_openmpi*
  # cross
  - gcc_impl_linux-aarch64
  - qemu-execve-aarch64
  - gcc_impl_win-64
