target_sources(stagefft_tests PRIVATE check.cpp check_test.cpp guarded_array.cpp random.cpp
  schedules.cpp)
