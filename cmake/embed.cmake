# Adds to TARGET a function NAMESPACE::FUNCTION() that returns the text of each file matching
# ROOT/PATTERN, under its path from ROOT. Editing one of the files reconfigures the build.
function(stagefft_embed target namespace function root pattern)
  file(GLOB_RECURSE paths RELATIVE ${root} CONFIGURE_DEPENDS ${root}/${pattern})
  set(entries "")
  foreach(path IN LISTS paths)
    file(READ ${root}/${path} text)
    string(APPEND entries "{\"${path}\", R\"embedded(${text})embedded\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${root}/${path})
  endforeach()
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "plans/base/embedded.hpp"
namespace @namespace@ {
std::span<const EmbeddedFile> @function@() {
static constexpr EmbeddedFile sources[] = {
@entries@};
return sources;
}
}
]])
  target_sources(${target} PRIVATE ${output})
endfunction()
