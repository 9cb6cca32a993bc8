target_sources(stagefft PRIVATE disk_cache.cpp executor.cpp functions.cpp fused_words.cpp
               kernel.cpp launch.cpp roots.cpp runtime.cpp tuning/testbed.cpp tuning/tuner.cpp)

stagefft_embed(stagefft stagefft::gpu kernel_sources ${PROJECT_SOURCE_DIR} fft/kernels/*.cuh)
