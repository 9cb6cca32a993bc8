find_package(hwy 1.0 REQUIRED)
find_package(Threads REQUIRED)
# Only for its settings, which the library's own threads follow.
find_package(OpenMP REQUIRED COMPONENTS CXX)

target_sources(stagefft PRIVATE
  backend.cpp division.cpp groups.cpp kernel.cpp pass.cpp pipeline.cpp program.cpp
  roots.cpp sweep.cpp team.cpp values.cpp walk.cpp worker.cpp)
target_link_libraries(stagefft PRIVATE hwy::hwy OpenMP::OpenMP_CXX Threads::Threads ${CMAKE_DL_LIBS})

# The conversions of fp16 choose between results, and vectorise only if both may be computed.
set_source_files_properties(values.cpp TARGET_DIRECTORY stagefft PROPERTIES
                            COMPILE_OPTIONS -fno-trapping-math)
