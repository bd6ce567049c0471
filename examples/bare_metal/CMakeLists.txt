# Firmware for a Cortex-M4, which QEMU can run. Its exit status is the bin that it has found.
#   cmake -B build --toolchain cortex_m.cmake -DCMAKE_BUILD_TYPE=Release && cmake --build build
#   qemu-system-arm -machine mps2-an386 -nographic -semihosting -kernel build/firmware
# For a Cortex-M55, add -DCORE=m55 -DISA=helium, and take the machine mps3-an547.
cmake_minimum_required(VERSION 3.21)
project(bare_metal C)
find_package(volute REQUIRED)

set(ISA scalar CACHE STRING "scalar, or helium for a core that has it")

# No C library, no start-up files, and so no heap.
add_compile_options(-ffreestanding)
volute_add_library(bins FORMULA "RDFT(256)" PRECISION q15 ISA ${ISA} OBJECTIVE ram IN_PLACE)
add_executable(firmware board.c tone.c)
target_link_options(firmware PRIVATE -nostdlib -T ${CMAKE_CURRENT_SOURCE_DIR}/board.ld)
target_link_libraries(firmware PRIVATE bins gcc)
