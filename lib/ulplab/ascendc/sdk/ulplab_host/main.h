// The program around an operator's host files. It writes records of four strings to the file that
// ULPLAB_ANSWER names. With no arguments they describe the operator. Otherwise it calls one function:
//   tile or infer, AICORE,CORES,CUBE_CORES,UB,L0A,L0B,L0C,L1, and then any of:
//   input DTYPE SHAPE, output DTYPE SHAPE, attribute TYPE TEXT
#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include "ulplab_host/host.h"

namespace ulplab_host {

// The first call comes before main, and before any of the operator's code.
__attribute__((constructor(101))) static void confine() {
  const rlimit no_core{0, 0};
  const rlimit memory{rlim_t{4} << 30, rlim_t{4} << 30};
  setrlimit(RLIMIT_CORE, &no_core);
  setrlimit(RLIMIT_AS, &memory);
  alarm(60);  // in case ulplab is no longer there to end it
  std::setvbuf(stdout, nullptr, _IONBF, 0);
}

void tell(const char* kind, const std::string& first, const std::string& second, const std::string& third) {
  constexpr long kMostBytes = 16 << 20;
  static FILE* const answer = std::fopen(std::getenv("ULPLAB_ANSWER"), "w");
  if (std::ftell(answer) > kMostBytes) return;
  for (const char* text : {kind, first.c_str(), second.c_str(), third.c_str()})
    std::fwrite(text, 1, std::strlen(text) + 1, answer);
  std::fflush(answer);
}

bool is_wanted(const char* name) { return std::strcmp(name, ULPLAB_OPERATOR) == 0; }

static void tell_port(const char* kind, const ops::OpParamDef& port) {
  tell(kind, port.name, port.optional ? "optional" : "required", port.zeroed ? "zeroed" : "");
  tell("dtypes", port.dtypes, port.pairing, port.followed);
}

static void describe(const ops::OpDef& definition) {
  for (const auto* port : definition.ulplab_inputs) tell_port("input", *port);
  for (const auto* port : definition.ulplab_outputs) tell_port("output", *port);
  for (const auto* attribute : definition.ulplab_attributes) {
    tell("attribute", attribute->name, attribute->type);
    if (attribute->has_default) tell("default", attribute->default_value);
  }
}

static void read_chip(const char* numbers) {
  using Version = platform_ascendc::SocVersion;
  const int aicore = next_number<int>(numbers);
  chip = {Version::ASCEND910B, NpuArch::DAV_2201};
  if (aicore == 310) chip = {Version::ASCEND950, NpuArch::DAV_3510};
  if (aicore == 200) chip = {Version::ASCEND310P, NpuArch::DAV_2002};
  if (aicore == 300) chip = {Version::ASCEND310B, NpuArch::DAV_3002};
  chip.vector_cores = next_number<uint32_t>(numbers);
  chip.cube_cores = next_number<uint32_t>(numbers);
  chip.buffer_bytes = next_number<uint64_t>(numbers);
  for (uint64_t& bytes : chip.matrix_bytes) bytes = next_number<uint64_t>(numbers);
}

static gert::Tensor* read_tensor(const char* type, const char* shape) {
  if (*type == '\0') return nullptr;
  auto* tensor = new gert::Tensor;
  for (const Dtype& row : kDtypes) {
    if (std::strcmp(row.name, type) == 0) tensor->SetDataType(ge::DataType(row.number));
  }
  while (*shape != '\0') tensor->GetShape().MutableShape().AppendDim(next_number<int64_t>(shape));
  return tensor;
}

static void read_call(int count, char** words) {
  read_chip(words[2]);
  size_t inputs = 0;
  size_t outputs = 0;
  for (int i = 3; i + 2 < count; i += 3) {
    const std::string kind = words[i];
    if (kind == "input") call.inputs[inputs++] = read_tensor(words[i + 1], words[i + 2]);
    if (kind == "output") call.outputs[outputs++] = read_tensor(words[i + 1], words[i + 2]);
    if (kind == "attribute") call.attributes[call.attribute_count++] = {words[i + 1], words[i + 2]};
  }
  call.name = ULPLAB_OPERATOR;
}

static void infer() {
  gert::InferShapeContext context;
  if (registered.infer(&context) != ge::GRAPH_SUCCESS) return;
  for (size_t i = 0; const gert::Shape* shape = context.GetOutputShape(i); ++i) {
    std::vector<int64_t> dims;
    for (size_t k = 0; k < shape->GetDimNum(); ++k) dims.push_back(shape->GetDim(k));
    tell("shape", text_of(dims));
  }
}

static void tile() {
  if (registered.parse != nullptr) {
    gert::TilingParseContext context;
    call.compile_info = registered.new_compile_info();
    if (registered.parse(&context) != ge::GRAPH_SUCCESS) return tell("failed", "");
  }
  gert::TilingContext context;
  if (registered.tiling(&context) != ge::GRAPH_SUCCESS) return tell("failed", "");
  std::string data;
  for (size_t i = 0; i < call.tiling_bytes && i < kTilingCapacity; ++i)
    data.append(1, "0123456789abcdef"[call.tiling[i] / 16])
        .append(1, "0123456789abcdef"[call.tiling[i] % 16]);
  tell("data", data);
  if (call.needs_atomic) tell("atomic", "");
  tell("launch", std::to_string(call.blocks), std::to_string(call.key), std::to_string(call.workspaces[0]));
}

}  // namespace ulplab_host

int main(int count, char** words) {
  if (count > 1) ulplab_host::read_call(count, words);
  if (ulplab_host::registered.define != nullptr) ulplab_host::describe(*ulplab_host::registered.define());
  ulplab_host::tell("described", ulplab_host::registered.tiling != nullptr ? "tiles" : "",
                    ulplab_host::registered.infer != nullptr ? "infers" : "");
  if (count > 1) (words[1] == std::string("infer") ? ulplab_host::infer : ulplab_host::tile)();
  std::_Exit(0);
}
