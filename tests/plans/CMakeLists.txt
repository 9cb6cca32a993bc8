target_sources(stagefft_tests PRIVATE
  chain_test.cpp extremes_test.cpp memo_test.cpp planner_test.cpp small_batch_test.cpp schedule_test.cpp
  tile_layout_test.cpp tuning_file_test.cpp)
