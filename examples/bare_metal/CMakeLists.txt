cmake_minimum_required(VERSION 3.21)
project(bare_metal C)
find_package(volute REQUIRED)

# No C library, no start-up files, and so no heap.
add_compile_options(-ffreestanding -fno-stack-protector)
volute_add_library(bins FORMULA "RDFT(64)" PRECISION f32 ISA scalar OBJECTIVE size)
add_executable(firmware board.c tone.c)
target_link_options(firmware PRIVATE -nostdlib -static)
target_link_libraries(firmware PRIVATE bins)
