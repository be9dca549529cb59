# A script: writes to OUTPUT the definition of code_id(), from TOOLS and the files that the file LIST names.
file(READ ${LIST} sources)
set(digests "${TOOLS}")
foreach(source IN LISTS sources)
  file(SHA256 ${source} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 id "${digests}")
file(WRITE ${OUTPUT} "#include \"ulplab/experiment/job.h\"\n\n"
                     "std::string_view ulplab::experiment::code_id() { return \"${id}\"; }\n")
