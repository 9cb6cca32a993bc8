target_sources(stagefft_tests PRIVATE
  check.cpp check_test.cpp guarded_array.cpp pipeline_case.cpp pipeline_check.cpp
  pipeline_check_test.cpp problems.cpp random.cpp random_pipeline.cpp schedules.cpp typed_array.cpp
  unfused.cpp)
