target_sources(stagefft_tests PRIVATE
  layout_test.cpp planner_test.cpp schedule_test.cpp tuning_file_test.cpp)
