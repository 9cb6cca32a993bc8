// The command line that the examples share.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include <stagefft/device.hpp>

struct Arguments {
  stagefft::Device device;
  std::vector<std::string> paths;
  /// Whether the command's own option was given.
  bool has_option;
};

/// `name [--help] [--cpu] [OPTION] PATH...`
struct Command {
  std::string_view name;
  std::string_view usage;
  std::size_t fewest_paths;
  std::size_t most_paths;
  /// One more that the command takes, if any.
  std::string_view option{};
  void (*run)(const Arguments& arguments);

  /// Returns the exit status.
  int operator()(int argc, char** argv) const try {
    std::vector<std::string> paths(argv + 1, argv + argc);
    if (std::erase(paths, "--help") > 0) {
      std::cout << usage;
      return EXIT_SUCCESS;
    }
    const bool on_cpu = std::erase(paths, "--cpu") > 0;
    const bool has_option = !option.empty() && std::erase(paths, option) > 0;
    const auto is_option = [](const std::string& path) { return path.starts_with("--"); };
    if (paths.size() < fewest_paths || paths.size() > most_paths ||
        std::ranges::any_of(paths, is_option)) {
      std::cerr << usage;
      return 2;
    }
    run({on_cpu ? stagefft::Device::cpu() : stagefft::Device::best(), paths, has_option});
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << name << ": " << error.what() << '\n';
    return EXIT_FAILURE;
  }
};
