#pragma once

#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include <stagefft/error.hpp>

namespace stagefft {

/// The parts as `<<` prints them, end to end.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());  // kernel names must not gain thousands separators
  (stream << ... << parts);
  return stream.str();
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
