#pragma once

#include <string>
#include <vector>

#include "plans/schedule/schedule.hpp"

namespace stagefft::gpu {

/// What a kernel is launched with, whatever its arguments.
struct BlockShape {
  int threads = 0;
  int shared_bytes = 0;
  int blocks_per_cluster = 1;
};

/// One instantiation of an entry point in fft/kernels/kernels.cuh.
struct Kernel {
  /// A C++ expression in namespace stagefft::kernels. It determines the shape.
  std::string name;
  BlockShape shape;
  /// The user's functions that the name refers to.
  std::string source{};
  /// What messages call them.
  std::string functions{};
  /// `source` defines the kernel by itself, which spares the time to parse the templates.
  bool stands_alone = false;

  /// Tells kernels apart.
  [[nodiscard]] std::string key() const { return name + source; }
  /// The translation unit in which `name` has its meaning.
  [[nodiscard]] std::string program() const;
};

/// One for each launch, in the order of Schedule::variants.
std::vector<Kernel> kernels_for(const plans::Schedule& schedule);

}  // namespace stagefft::gpu
