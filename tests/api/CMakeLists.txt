target_sources(stagefft_tests PRIVATE
  accuracy_test.cpp any_length_test.cpp axes_test.cpp batch_test.cpp buffer_test.cpp c_test.cpp concurrency_test.cpp
  device_test.cpp elements_test.cpp huge_test.cpp layout_test.cpp length_test.cpp lifetime_test.cpp
  real_test.cpp refusal_test.cpp whole_array_test.cpp workspace_test.cpp)
if(STAGEFFT_CUDA)
  target_sources(stagefft_tests PRIVATE cufft_test.cpp)
endif()
