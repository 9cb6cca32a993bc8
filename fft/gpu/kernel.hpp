// Describes the kernel of each launch, as text for NVRTC to compile.
#pragma once

#include <string>
#include <vector>

#include "plans/schedule/schedule.hpp"

namespace stagefft::gpu {

/// The part of a launch's configuration that is fixed for a kernel.
struct BlockShape {
  int threads = 0;
  int shared_bytes = 0;
  int blocks_per_cluster = 1;
};

/// One instantiation of an entry point in fft/kernels/kernels.cuh.
struct Kernel {
  /// A C++ expression in namespace stagefft::kernels. Kernels with one name have one shape.
  std::string name;
  BlockShape shape;
  /// The source of the user's functions that `name` refers to.
  std::string source{};
  /// The names of those functions, for error messages.
  std::string functions{};
  /// `source` defines the kernel by itself, so NVRTC need not spend time parsing the templates.
  bool stands_alone = false;

  /// Equal only for kernels that are the same.
  [[nodiscard]] std::string key() const { return name + source; }
  /// The translation unit in which `name` has its meaning.
  [[nodiscard]] std::string program() const;
};

/// One for each launch, in the order of Schedule::variants.
std::vector<Kernel> kernels_for(const plans::Schedule& schedule);
/// Those of each schedule in turn.
std::vector<Kernel> kernels_for(const std::vector<plans::Schedule>& schedules);

}  // namespace stagefft::gpu
