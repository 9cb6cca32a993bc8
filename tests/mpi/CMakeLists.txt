add_executable(stagefft_mpi_tests distributed_test.cpp)
target_link_libraries(stagefft_mpi_tests PRIVATE stagefft::mpi stagefft_reference GTest::gmock)
target_compile_options(stagefft_mpi_tests PRIVATE $<$<CONFIG:Release>:-O1>)

# The package check runs this. Here it gets the flags that clang-tidy needs.
add_library(stagefft_mpi_consumer OBJECT EXCLUDE_FROM_ALL ../package/mpi_consumer.cpp)
target_link_libraries(stagefft_mpi_consumer PRIVATE stagefft::mpi)

# Open MPI refuses by default to run as root, or more ranks than cores.
set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
                OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
                OMPI_MCA_mpi_yield_when_idle=1 STAGEFFT_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/kernel_cache
                PYTHONPATH=${PROJECT_BINARY_DIR}/python)

# A rank that hangs fails the test by its time limit.
function(add_mpi_test name ranks)
  add_test(NAME ${name}_${ranks} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${ARGN})
  set_tests_properties(${name}_${ranks} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 300)
endfunction()

foreach(ranks 1 2 3 4 7)
  add_mpi_test(mpi ${ranks} $<TARGET_FILE:stagefft_mpi_tests> --gtest_brief=1)
endforeach()
add_mpi_test(mpi_example 3 $<TARGET_FILE:heat>)
if(STAGEFFT_PYTHON)
  add_mpi_test(mpi_python 3 ${Python_EXECUTABLE} -m pytest --quiet tests/mpi)
endif()
