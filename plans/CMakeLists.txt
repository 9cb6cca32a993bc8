# A folder includes only from those that are listed before it.
target_sources(stagefft PRIVATE
  base/axes.cpp base/batch_chunks.cpp base/factors.cpp base/roots.cpp
  problem/convolution_lengths.cpp problem/cosines.cpp problem/factoring.cpp problem/fast_lengths.cpp
  problem/in_place.cpp problem/lowering.cpp problem/operands.cpp problem/overlap_add.cpp
  problem/parsed_operations.cpp
  problem/parts.cpp problem/port_edits.cpp problem/preparation.cpp problem/second_parts.cpp
  problem/shapes.cpp problem/strides.cpp problem/transform.cpp problem/validate.cpp
  distributed/decomposition.cpp distributed/distribution.cpp streaming/host_chunks.cpp
  recipe/occupancy.cpp recipe/outline.cpp recipe/recipe.cpp
  tuning/entry_text.cpp tuning/hopper.cpp tuning/key.cpp tuning/locked_file.cpp tuning/table.cpp
  tuning/tuning.cpp
  passes/addressing.cpp passes/banks.cpp passes/chain.cpp passes/chunks.cpp passes/digits.cpp
  passes/gpu_filter.cpp passes/gpu_problem.cpp passes/shared_frames.cpp passes/tile_layout.cpp
  search/candidates.cpp search/cost.cpp search/planner.cpp search/small_batch.cpp search/splits.cpp
  search/tilings.cpp search/traffic.cpp
  schedule/describe.cpp schedule/filter_order.cpp schedule/partial_sums.cpp schedule/schedule.cpp)
target_include_directories(stagefft PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
stagefft_embed(stagefft stagefft::plans hopper_files ${PROJECT_SOURCE_DIR} plans/tuning/hopper.tuning)
