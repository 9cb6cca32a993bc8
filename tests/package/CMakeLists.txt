# A project of its own, which `./dev package` builds against the installed library.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(stagefft 0.1 REQUIRED)
add_executable(consumer consumer.cpp)
# The strictest linking, so that a needless libcuda would keep the program from starting.
target_link_options(consumer PRIVATE LINKER:--no-as-needed)
target_link_libraries(consumer PRIVATE stagefft::stagefft)
