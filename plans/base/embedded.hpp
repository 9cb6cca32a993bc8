#pragma once

#include <span>

namespace stagefft {

/// A file whose text the build has put into the library; see cmake/embed.cmake.
struct EmbeddedFile {
  const char* path;
  const char* text;
};

}  // namespace stagefft
