#pragma once

#include <memory>
#include <string>
#include <utility>

#include <stagefft/stream.hpp>

namespace stagefft {

class Backend;

/// Where plans run and buffers live. Cheap to copy.
class Device {
 public:
  /// The first usable GPU, or else the CPU.
  static Device best();
  static Device cpu();
  /// The GPU with this CUDA ordinal. Throws Error, with the reason, if it is not usable.
  static Device cuda(int ordinal = 0);

  [[nodiscard]] bool is_cpu() const;
  /// Such as "NVIDIA H200" or "CPU (AVX3)".
  [[nodiscard]] std::string name() const;
  /// Why `best` chose the CPU, with a line for each GPU that it passed over. Empty for any other
  /// Device.
  [[nodiscard]] std::string why_cpu() const;
  /// Waits for all work on the GPU. Does nothing on the CPU.
  void synchronize() const;

  /// For the library and its tests: Backend is not a public type.
  explicit Device(std::shared_ptr<const Backend> backend) : backend_(std::move(backend)) {}
  [[nodiscard]] const Backend& backend() const;

 private:
  std::shared_ptr<const Backend> backend_;
};

}  // namespace stagefft
