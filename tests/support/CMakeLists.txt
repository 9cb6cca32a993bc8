target_sources(stagefft_tests PRIVATE
  check.cpp check_test.cpp fixture.cpp guarded_array.cpp problems.cpp random.cpp schedules.cpp
  sparse_array.cpp pipelines/pipeline_case.cpp pipelines/pipeline_check.cpp
  pipelines/pipeline_check_test.cpp pipelines/random_pipeline.cpp pipelines/typed_array.cpp
  pipelines/unfused.cpp)
