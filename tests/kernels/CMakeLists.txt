target_sources(stagefft_tests PRIVATE
  bounded_cache_test.cpp candidates_test.cpp cooperation_test.cpp disk_cache_test.cpp fused_test.cpp kinds_test.cpp
  traffic_test.cpp tuner_test.cpp)
if(STAGEFFT_CUDA)
  target_sources(stagefft_tests PRIVATE compile_test.cpp older_gpus_test.cpp stress_test.cpp)
endif()
