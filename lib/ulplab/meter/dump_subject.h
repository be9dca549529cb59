#pragma once

#include "ulplab/dump/dump_name.h"
#include "ulplab/meter/candidate.h"

namespace ulplab::meter {

// What a device was given, and what it returned.
struct DumpFiles {
  std::vector<dump::DumpName> inputs;
  dump::DumpName got;
};

// The device as a subject, named for the file of its outputs. It runs only the inputs that the files hold.
Candidate prepare_dump(const DumpFiles& files, Type dtype, const exact::Expression& function,
                       std::optional<Type> out_dtype = {});

}  // namespace ulplab::meter
