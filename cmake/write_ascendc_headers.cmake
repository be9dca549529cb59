# A script that writes OUTPUT, a source file with the text of each file in LIST, named as it is included.
file(READ ${LIST} files)
set(rows "")
foreach(file IN LISTS files)
  string(REGEX REPLACE "^.*/ascendc/sdk/" "" name ${file})
  file(READ ${file} text)
  string(APPEND rows "      {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"ulplab/ascendc/source/toolchain.h\"

namespace ulplab::ascendc {

std::vector<host::HeaderText> embedded_headers() {
  return {
${rows}  };
}

}  // namespace ulplab::ascendc
")
