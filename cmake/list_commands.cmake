# Writes the source file that lists one command for each file of lib/cli/commands.
function(ulplab_list_commands output)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/cli/commands/*.cpp)
  set(declarations "")
  set(calls "")
  foreach(file IN LISTS files)
    get_filename_component(name ${file} NAME_WLE)
    string(APPEND declarations "Command ${name}_command();\n")
    string(APPEND calls "${name}_command(), ")
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "cli/command.h"

namespace ulplab::cli {

@declarations@
std::vector<Command> commands() { return {@calls@}; }

}  // namespace ulplab::cli
]])
endfunction()
