# CMake 3.25 makes CUDA::nvrtc link libcuda too. NVRTC does not need it, and a program that names it
# cannot start on a machine with no driver, where it should fall back to the CPU.
block()
  get_target_property(libraries CUDA::nvrtc INTERFACE_LINK_LIBRARIES)
  if(libraries)
    list(REMOVE_ITEM libraries CUDA::cuda_driver)
    set_property(TARGET CUDA::nvrtc PROPERTY INTERFACE_LINK_LIBRARIES ${libraries})
  endif()
endblock()
