target_sources(stagefft PRIVATE
  axes.cpp banks.cpp candidates.cpp cost.cpp describe.cpp dimensions.cpp groupings.cpp hopper.cpp
  layout.cpp leg.cpp locked_file.cpp numbering.cpp occupancy.cpp operands.cpp packed.cpp planner.cpp recipe_text.cpp
  schedule.cpp sequence.cpp shapes.cpp spread.cpp summation.cpp tiling.cpp transform.cpp
  traversal.cpp tuning.cpp tuning_table.cpp validate.cpp)
target_include_directories(stagefft PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
stagefft_embed(stagefft stagefft::plans hopper_files ${PROJECT_SOURCE_DIR} plans/hopper.tuning)
