#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ulplab/base/error.h"
#include "ulplab/target/target.h"

namespace ulplab::ascendc {

// An operator's host side: its definition and its tiling function, compiled to a program of their own.

// An input or an output.
struct Port {
  std::string name;
  bool optional = false;
  bool zeroed = false;  // InitValue(0)
  bool is_output = false;
  std::vector<std::string> dtypes{};  // DT_FLOAT16 and the like: one for each combination that it supports
};

struct Attribute {
  std::string name;
  std::string type;  // int, float, bool, string, or a list of one: list_int
  std::optional<std::string> default_value{};
};

struct Host {
  std::filesystem::path program;
  std::filesystem::path file;  // that holds the tiling function, or else the definition
  std::string name;            // SinhCustom
  std::vector<Port> inputs{};  // none if the files have a tiling function and no definition
  std::vector<Port> outputs{};
  std::vector<Attribute> attributes{};
  bool tiles = false;      // has a tiling function
  bool infers = false;     // has an InferShape
  std::string left_out{};  // why a file that it may need is not in the program
  // Each BEGIN_TILING_DATA_DEF as the plain struct that a kernel sees, laid out as SaveToBuffer writes it.
  std::string tiling_structs{};
  std::string tiling_type{};  // which of them GET_TILING_DATA gives; empty where there are none
};

struct HostSources {
  std::filesystem::path folder;  // op_host
  std::string stem;              // of the kernel file, which picks the operator where the folder has several
  std::vector<std::string> definitions{};
  std::vector<std::filesystem::path> include_folders{};
  bool for_950 = false;
};

// Nothing if the folder has neither a definition nor a tiling function.
std::optional<Host> build_host(const HostSources& sources);

struct Tensor {
  std::string dtype;  // DT_FLOAT16; empty for an optional input that is left out
  std::vector<int64_t> shape;
};

struct TilingRequest {
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  std::map<std::string, std::string> attributes{};  // as typed; with no definition, named 0, 1, ...
};

struct Tiling {
  std::string data;    // bytes
  int64_t blocks = 0;  // 0 if the function set none
  uint64_t key = 0;
  int64_t workspace_bytes = 0;
  bool needs_atomic = false;                        // without which no output is zeroed
  std::map<std::string, std::string> attributes{};  // the values used
  std::string type{};  // Host::tiling_type, unless another struct is registered for this key
  // Where the key came from GET_TPL_TILING_KEY, the arguments of the kernel's template as C++: half, 1.
  std::vector<std::string> template_arguments{};
  std::vector<int64_t> output_shape{};  // of the one that is scored, where InferShape gives it other elements
};

// Gives the outputs the shapes that InferShape sets. They stay as they are if there is none, or it fails.
void infer_shapes(const Host& host, TilingRequest& request, const target::Target& target);

// The tiling function has failed or crashed in good time, and may take other shapes.
struct TilingRefused : Error {
  using Error::Error;
};

// Runs the tiling function in a child process. Throws if it fails, crashes or does not end, if an attribute
// is unknown or of the wrong type, or if one that it reads has no value.
Tiling run_tiling(const Host& host, const TilingRequest& request, const target::Target& target);

// The host's attributes, with the values that the user typed in place of their defaults.
// Throws if a name is unknown or a value is of the wrong type.
std::vector<Attribute> attributes_with(const Host& host, const std::map<std::string, std::string>& typed);

// The value as the host's program reads it: numbers only, with commas between the items of a list.
std::string machine_text(const Attribute& attribute);

}  // namespace ulplab::ascendc
