find_package(hwy 1.0 REQUIRED)
find_package(Threads REQUIRED)
# OpenMP runs nothing here. The library's own threads only follow its settings.
find_package(OpenMP REQUIRED COMPONENTS CXX)

# A folder includes only from itself and from those that are listed before it:
#   base/   threads, prefetching, workspace and loops
#   simd/   the vector kernels, which take a panel through a pass or a patch through an operation
#   plain/  plain transforms, as one sweep for each axis
#   fused/  pipelines, which gather, run a plain transform and scatter
# backend.cpp is the entry, and may include from all of them.
target_sources(stagefft PRIVATE
  base/team.cpp base/worker.cpp
  simd/copy.cpp simd/kernel.cpp simd/pass.cpp simd/pointwise.cpp
  plain/chunks.cpp plain/matrix.cpp plain/sweep.cpp plain/sweep_sequence.cpp
  fused/chunk_layout.cpp fused/partition.cpp fused/patch_walker.cpp fused/port_work.cpp
  fused/transfer.cpp
  backend.cpp)
target_link_libraries(stagefft PRIVATE hwy::hwy OpenMP::OpenMP_CXX Threads::Threads ${CMAKE_DL_LIBS})

# The fp16 conversions pick one of several results. They vectorise only if the compiler may compute
# them all, which it will not do while arithmetic may trap.
set_source_files_properties(simd/copy.cpp TARGET_DIRECTORY stagefft PROPERTIES
                            COMPILE_OPTIONS -fno-trapping-math)
# Left to itself, GCC fuses a multiplication with an addition in some copies of the code and not in
# others, and their results would then differ.
set_source_files_properties(simd/kernel.cpp simd/pointwise.cpp TARGET_DIRECTORY stagefft PROPERTIES
                            COMPILE_OPTIONS -ffp-contract=off)
