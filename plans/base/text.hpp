#pragma once

#include <concepts>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include <stagefft/error.hpp>

namespace stagefft {

/// The parts as `<<` prints them, end to end. They may include manipulators.
template <class... Parts>
std::string streamed(const Parts&... parts) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());  // kernel names must not gain thousands separators
  (stream << ... << parts);
  return stream.str();
}

/// The same with no manipulators, and with a bool as a word. Strings and integers bypass the
/// stream, which would take half of a plan's time.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::string all;
  const auto append = [&all]<class Part>(const Part& part) {
    if constexpr (std::convertible_to<const Part&, std::string_view> || std::same_as<Part, char>) {
      all += part;
    } else if constexpr (std::same_as<Part, bool>) {
      all += part ? "true" : "false";
    } else if constexpr (std::integral<Part>) {
      all += std::to_string(part);
    } else {
      all += streamed(part);
    }
  };
  (append(parts), ...);
  return all;
}

/// "1 thread", "2 threads"
template <std::integral Count>
std::string counted(Count count, std::string_view noun) {
  return text(count, " ", noun, count == 1 ? "" : "s");
}

/// "{1, 2, 3}"
template <class Value>
std::string braced(const std::vector<Value>& values) {
  std::string list;
  for (const Value& value : values) list += text(list.empty() ? "" : ", ", value);
  return "{" + list + "}";
}

/// "Name<1, 2, 3>"
inline std::string templated(const char* name, const std::vector<int>& values) {
  const std::string braces = braced(values);
  return text(name, "<", braces.substr(1, braces.size() - 2), ">");
}

inline constexpr std::string_view error_prefix = "stagefft: ";

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  throw Error(text(error_prefix, parts...));
}

/// An error's message without the prefix, for use inside another.
inline std::string cause_of(const Error& error) {
  const std::string_view message = error.what();
  return std::string(message.substr(message.starts_with(error_prefix) ? error_prefix.size() : 0));
}

}  // namespace stagefft
