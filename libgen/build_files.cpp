// What tells CMake and pkg-config about a library.

#include <fmt/format.h>

#include "codegen/c/emit_header.hpp"
#include "libgen/files.hpp"

namespace volute {
namespace {

constexpr std::string_view cmake_source = R"cmake(cmake_minimum_required(VERSION 3.21)
{architectures}project({name} LANGUAGES {languages})

add_library({name}{sources})
target_include_directories({name} PUBLIC $<BUILD_INTERFACE:${{CMAKE_CURRENT_SOURCE_DIR}}>)
set_target_properties({name} PROPERTIES POSITION_INDEPENDENT_CODE ON)

# The code is optimised in every configuration, which MSVC refuses with its run-time checks.
target_compile_options({name} PRIVATE
  $<$<AND:$<NOT:$<CONFIG:Release,RelWithDebInfo,MinSizeRel>>,$<COMPILE_LANGUAGE:C>>:-O2>)
if(MSVC)
  set_target_properties({name} PROPERTIES MSVC_RUNTIME_CHECKS "")
  foreach(configuration "" Debug ${{CMAKE_BUILD_TYPE}} ${{CMAKE_CONFIGURATION_TYPES}})
    string(REGEX REPLACE "_$" "" flags "CMAKE_C_FLAGS_${{configuration}}")
    string(TOUPPER ${{flags}} flags)
    string(REGEX REPLACE "(^| )[/-](RTC[1csu]+|Od|Ob0)" "" ${{flags}} "${{${{flags}}}}")
  endforeach()
elseif(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  # A linker can then drop the functions that are not called.
  target_compile_options({name} PRIVATE $<$<COMPILE_LANGUAGE:C>:-ffunction-sections -fdata-sections>)
endif()
{links}
option({macro}_SELF_TEST "Build the self-test of {name}" ${{PROJECT_IS_TOP_LEVEL}})
if({macro}_SELF_TEST)
  enable_testing()
  add_executable({name}_self_test {name}_self_test.c)
  target_link_libraries({name}_self_test PRIVATE {name})
  add_test(NAME {name}_self_test COMMAND {name}_self_test)
endif()

install(TARGETS {name} DESTINATION lib)
install(FILES{headers} DESTINATION include/{name})
install(FILES {name}.pc DESTINATION lib/pkgconfig)
)cmake";

constexpr std::string_view cuda_architectures =
    R"(if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 80 90)
endif()
)";

// {0} is the name.
constexpr std::string_view mpi_links = R"(find_package(MPI REQUIRED COMPONENTS C)
target_link_libraries({0} PUBLIC MPI::MPI_C)
# In C++, mpi.h would otherwise need the library of MPI's old C++ bindings.
target_compile_definitions({0} PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
)";

// {0} is the name, {1} the version, and {2} what it links with.
constexpr std::string_view pkg_config_source = R"(prefix=${{pcfiledir}}/../..

Name: {0}
Description: Fixed-size transforms
Version: {1}
Cflags: -I${{prefix}}/include/{0}
Libs: -L${{prefix}}/lib -l{0}{2}
)";

struct Needs {
  bool openmp = false;
  bool cuda = false;
  bool mpi = false;
};

Needs needs_of(const Library& library) {
  Needs needs{.mpi = !library.distributed.empty()};
  for (const DistributedFunction& function : library.distributed)
    needs.openmp = needs.openmp || function.threads > 1;
  for (const Function& function : library.functions) {
    needs.openmp = needs.openmp || function.is_threaded();
    needs.cuda = needs.cuda || function.code().target.is_gpu();
  }
  return needs;
}

}  // namespace

File cmake_lists_of(const Library& library, const std::vector<File>& headers,
                    const std::vector<File>& sources) {
  using fmt::arg;
  const Needs needs = needs_of(library);
  std::string links, header_list, source_list;
  if (needs.openmp)
    links += fmt::format(
        "find_package(OpenMP REQUIRED)\ntarget_link_libraries({} PUBLIC OpenMP::OpenMP_C)\n",
        library.name);
  if (needs.cuda)
    links += fmt::format(
        "find_package(CUDAToolkit REQUIRED)\ntarget_link_libraries({} PUBLIC "
        "CUDA::cudart_static)\n",
        library.name);
  if (needs.mpi) links += fmt::format(mpi_links, library.name);
  for (const File& file : headers) header_list += ' ' + file.name;
  for (const File& file : sources) {
    if (needs.cuda || !file.name.ends_with(".cu")) source_list += "\n  " + file.name;
  }
  return {"CMakeLists.txt", fmt::format(fmt::runtime(cmake_source), arg("name", library.name),
                                        arg("macro", macro_prefix(library.name)),
                                        arg("architectures", needs.cuda ? cuda_architectures : ""),
                                        arg("languages", needs.cuda ? "C CXX CUDA" : "C"),
                                        arg("sources", source_list), arg("links", links),
                                        arg("headers", header_list))};
}

File pkg_config_of(const Library& library) {
  const Needs needs = needs_of(library);
  return {library.name + ".pc",
          fmt::format(pkg_config_source, library.name, VOLUTE_VERSION,
                      fmt::format("{}{}", needs.cuda ? " -lcudart -lstdc++" : "",
                                  needs.openmp ? " -fopenmp" : ""))};
}

}  // namespace volute
