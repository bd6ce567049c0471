# shellcheck shell=bash
# Environments of conda-forge's packages, for the scripts that source this in the checkout's root.

# Prints micromamba, mamba or conda, and fails if there is none. In a user's shell these are often
# functions, and then only their variables say where the programs are.
conda_program() {
  local program
  for program in micromamba mamba "${MAMBA_EXE:-}" conda "${CONDA_EXE:-}"; do
    type -P "$program" && return
  done
}

conda_advice="install micromamba, mamba or conda (https://conda-forge.org/download/), and run this again"

# conda_packages SECTION: those of environment.yml up to the end of that section, one to a line.
conda_packages() {
  awk -v last="$1" '
    /^  # [a-z]+$/ { if (section == last) exit; section = $2 }
    section && $1 == "-" { print $2 }' environment.yml
}

# conda_install FOLDER: adds the packages on standard input to that environment, or makes it. The
# environment keeps a list of what it was asked for, so that a second call needs no network.
conda_install() {
  local folder=$PWD/$1 packages program log verb=create
  local asked=$folder/asked-for.txt
  mapfile -t packages
  if [[ -f $asked ]]; then
    grep -qvxFf "$asked" <(printf '%s\n' "${packages[@]}") || return 0
  fi
  if ! program=$(conda_program); then
    echo "This needs packages from conda-forge: $conda_advice." >&2
    exit 3
  fi
  [[ ! -d $folder/conda-meta ]] || verb=install
  echo "Installing from conda-forge into $1: ${packages[*]}" >&2
  # With --quiet, micromamba would not tell why it failed.
  if ! log=$("$program" "$verb" --yes --prefix "$folder" --override-channels --channel conda-forge \
    "${packages[@]}" 2>&1); then
    echo "$log" >&2
    exit 3
  fi
  printf '%s\n' "${packages[@]}" >>"$asked"
}

# conda_activation FOLDER: the shell commands that put that environment's programs and libraries first.
conda_activation() {
  local folder
  printf -v folder %q "$PWD/$1"
  echo "export PATH=$folder/bin:\$PATH"
  echo "export CMAKE_PREFIX_PATH=$folder\${CMAKE_PREFIX_PATH:+:\$CMAKE_PREFIX_PATH}"
}
