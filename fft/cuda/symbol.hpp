#pragma once

namespace stagefft::cuda {

/// The address of a function in a library that was loaded at run time. It converts to whichever
/// pointer type it initialises.
struct Symbol {
  void* address = nullptr;

  template <class Function>
  operator Function*() const {
    return reinterpret_cast<Function*>(address);
  }
};

}  // namespace stagefft::cuda
