target_sources(stagefft_tests PRIVATE
  convolution_test.cpp cosine_test.cpp elementwise_test.cpp filter_test.cpp frames_test.cpp
  pipeline_execution_test.cpp pipeline_refusal_test.cpp pipeline_test.cpp trap_test.cpp)
