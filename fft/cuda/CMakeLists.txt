if(NOT STAGEFFT_CUDA)
  target_sources(stagefft PRIVATE absent.cpp)
  return()
endif()

# Only the toolkit's headers are used here. The driver and NVRTC are loaded at run time.
set(sources compiler.cpp context.cpp context_cache.cpp driver.cpp event_pool.cpp graphs.cpp memory.cpp nvrtc.cpp
            pool.cpp runtime.cpp)
target_sources(stagefft PRIVATE ${sources})
list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE toolkit_headers)
set_source_files_properties(${sources} TARGET_DIRECTORY stagefft PROPERTIES
  COMPILE_OPTIONS "${toolkit_headers}"
  COMPILE_DEFINITIONS STAGEFFT_TOOLKIT_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
