// The stages of planning a launch, in the order in which planner.cpp runs them.
#pragma once

#include "ulplab/ascendc/core/outcome.h"
#include "ulplab/ascendc/launch/given.h"
#include "ulplab/ascendc/launch/planner.h"
#include "ulplab/ascendc/launch/probe.h"
#include "ulplab/ascendc/source/host_program.h"
#include "ulplab/ascendc/source/kernel_source.h"

namespace ulplab::ascendc {

// reading.cpp

// An operator's files, read with the macros and declarations that the vendor's build would give them.
struct Reading {
  Host host;  // empty if there is none; each port lists the chosen type first
  std::optional<Type> dtype;
  bool needs_dtype =
      false;  // the text depends on the dtype, so that was chosen before a launch could show it
  bool invented_tiling = false;
  std::unique_ptr<KernelSource> source{};
  const EntryPoint* entry = nullptr;
  bool multiplies = false;  // it calls Mmad
  LaunchSite site{};        // of a .asc file
};

Reading read_operator(const Request& request, Given& given, bool by_clang, const WarningSink& warn);

// Reads the kernel again, as the vendor's build for this tiling key sees it.
void read_for_key(const Request& request, uint64_t key, Reading& reading);

Element type_of(const Port& port, Type dtype);

// roles.cpp

// One of an entry point's parameters.
struct Assigned {
  Argument argument;
  const Port* port = nullptr;           // in the host's definition
  const Assignment* binding = nullptr;  // of a bound input
};
using Parameters = std::vector<Assigned>;

// Decides what each parameter is for: by the host's definition if that fits, and otherwise by the names. The
// options args and bind override both. Throws unless there is an output, and one to four inputs to sweep.
Parameters roles_of(const EntryPoint& entry, const Host& host, Given& given);

int64_t swept_in(const Parameters& all);

// The position of the parameter that takes the tiling data, or -1.
int tiling_argument(const Parameters& all);

// Gives each parameter its element type, and the plan its dtype and the type of its result. Throws if they
// contradict each other or the request.
void set_types(const Request& request, const Reading& reading, Parameters& all, Plan& plan);

// length.cpp

struct Length {
  std::vector<int64_t> shape;
  std::string from{};  // as Setup::length_from
  bool known = false;  // if not, the shape is the default, and a probe launch must find the real one

  int64_t elements() const;
};

Length length_from_options(const score::LaunchOptions& launch, Given& given);

// Puts a shorter launch in the place of one that is too long to simulate, and returns the shape that was
// asked for. That is empty if the launch stays as it is.
std::vector<int64_t> shorten(score::LaunchOptions& launch);

// The length that a probe launch has shown, given the number of elements that its blocks cover.
Length probed_length(const score::LaunchOptions& launch, const Length& assumed, int64_t covered, Type dtype);

// Whether a field or an argument of this name is taken to be the number of elements.
bool names_the_length(std::string_view name);

// tiling.cpp

// Runs the host's tiling function, if it has one. The length becomes known if the result depends on it.
Tiling tile(const Request& request, const Reading& reading, const Parameters& all, Given& given,
            Length& length);

// Compiles the kernel into a library, with the template arguments and the tiling struct of this launch. It
// drops the file's own launch if that does not compile apart from its program.
std::filesystem::path library_for(const Request& request, Reading& reading, const Tiling& tiling, Type dtype,
                                  int tiling_at);

// values.cpp

// Fills the tiling data and the arguments that are passed by value, and returns each field's value as text.
// The length becomes known if a field is set to it. Throws if the kernel reads a field that has no value.
NamedValues set_values(const score::LaunchOptions& launch, const Reading& reading, const Tiling& tiling,
                       const std::vector<Layout>& layouts, Given& given, Parameters& all, Length& length);

// results.cpp

// The outputs that the function has for so many inputs.
int64_t usual_outputs(const Request& request, int64_t length);

// Gives the plan its length and its outputs. Throws if they are to be scored and do not fit the function.
void set_results(const Request& request, const Tiling& tiling, const Probe& probe, const Length& length,
                 Parameters& all, Plan& plan);

// matrices.cpp

struct Matrices {
  int64_t m;
  int64_t depth;
  int64_t n;
  size_t left;  // the positions of the arguments
  size_t right;
};

// The sizes at which the first two inputs and the output are A, B and A B. It gives the arguments those
// sizes.
std::optional<Matrices> matrices_in(const Request& request, const Probe& probe, Parameters& all);

// Gives a plan that is laid out its length and its outputs, and checks the whole product once.
void set_product(const Request& request, const Matrices& sizes, Plan& plan, Setup& setup);

// tensors.cpp

// The contents of a bound input: one number, or the numbers of a file.
struct Binding {
  std::string bytes;
  bool is_file = false;
};

Binding read_binding(const Assignment& binding, Element type, const Request& request);

// Lays out a probe launch. An input that is bound and has no type yet is given one by a launch on zeros.
void lay_out_probe(const Request& request, const Host& host, const Tiling& tiling, Parameters all,
                   Plan& plan);

// Gives the plan its arguments, with memory for plan.length elements and the contents of bound inputs. An
// argument that has a size keeps it.
void lay_out(const Request& request, const Host& host, const Tiling& tiling, const Parameters& all,
             Plan& plan);

}  // namespace ulplab::ascendc
