#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <stop_token>

#include "ulplab/commands/commands.h"
#include "ulplab/report/json.h"

namespace ulplab::python {

namespace nb = nanobind;
using commands::FrontEnd;
using report::Json;
using request::Request;

// The texts of each option, by its key.
using Given = std::map<std::string, std::vector<std::string>>;

// One call from Python: the kernels and arrays that it names, its warnings so far, and whether Python still
// waits for it.
struct Call {
  dump::HeldFiles held_files;
  std::stop_source stop;
  std::vector<std::string> messages;
};

request::Use use_of(const std::string& command);

using Work = std::function<Json(const Request&, const FrontEnd&)>;

// Does the work while other Python threads run. It ends soon after the call is cancelled.
nb::object serve(Call& call, const std::string& command, const std::vector<std::string>& arguments,
                 const Given& given, const Work& work);

// Adds a function for each command that returns its JSON.
void define_commands(nb::module_& module);

}  // namespace ulplab::python
