// Runs the example programs as a user would.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace stagefft::test {

inline std::filesystem::path test_directory() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

struct Outcome {
  int status = 0;
  /// Standard output and standard error together.
  std::string text;

  [[nodiscard]] double number_after(const std::string& label) const {
    return std::stod(text.substr(text.find(label) + label.size()));
  }
};

/// The words are passed as they are.
inline Outcome run_command(const std::vector<std::string>& words) {
  std::string command = "2>&1";
  for (const std::string& word : words) {
    command += " '";
    for (const char letter : word) command += letter == '\'' ? "'\\''" : std::string(1, letter);
    command += "'";
  }
  std::FILE* const pipe = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
  Outcome outcome;
  for (int letter = std::fgetc(pipe); letter != EOF; letter = std::fgetc(pipe)) {
    outcome.text.push_back(static_cast<char>(letter));
  }
  const int status = pclose(pipe);
  outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  return outcome;
}

inline Outcome run_example(const char* name, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), test_directory() / "../examples" / name);
  return run_command(arguments);
}

/// Keeps a test's files in a directory that lasts as long as the test.
class WithFiles : public testing::Test {
 public:
  WithFiles() { std::filesystem::create_directories(directory_); }
  ~WithFiles() override { std::filesystem::remove_all(directory_); }

 protected:
  [[nodiscard]] std::string path(const char* name) const { return directory_ / name; }

  template <class Sample>
  [[nodiscard]] std::string write(const char* name, const std::vector<Sample>& samples) const {
    std::ofstream(path(name), std::ios::binary)
        .write(reinterpret_cast<const char*>(samples.data()),
               static_cast<std::streamsize>(samples.size() * sizeof(Sample)));
    return path(name);
  }

 private:
  std::filesystem::path directory_ = testing::TempDir() + "stagefft-" + std::to_string(getpid());
};

}  // namespace stagefft::test
