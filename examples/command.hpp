// The command line that the examples share.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include <stagefft/device.hpp>

/// `name [--help] [--cpu] PATH...`
struct Command {
  std::string_view name;
  std::string_view usage;
  std::size_t fewest_paths;
  std::size_t most_paths;
  void (*run)(const stagefft::Device& device, const std::vector<std::string>& paths);

  /// Returns the exit status.
  int operator()(int argc, char** argv) const try {
    std::vector<std::string> paths(argv + 1, argv + argc);
    if (std::erase(paths, "--help") > 0) {
      std::cout << usage;
      return EXIT_SUCCESS;
    }
    const bool on_cpu = std::erase(paths, "--cpu") > 0;
    const auto is_option = [](const std::string& path) { return path.starts_with("--"); };
    if (paths.size() < fewest_paths || paths.size() > most_paths ||
        std::ranges::any_of(paths, is_option)) {
      std::cerr << usage;
      return 2;
    }
    run(on_cpu ? stagefft::Device::cpu() : stagefft::Device::best(), paths);
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << name << ": " << error.what() << '\n';
    return EXIT_FAILURE;
  }
};
