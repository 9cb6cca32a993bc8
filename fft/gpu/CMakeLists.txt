target_sources(stagefft PRIVATE arguments.cpp executor.cpp kernel.cpp roots.cpp)

include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
stagefft_embed(stagefft stagefft::gpu kernel_sources ${PROJECT_SOURCE_DIR} fft/kernels/*.cuh)
