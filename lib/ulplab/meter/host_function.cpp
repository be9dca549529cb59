#include "ulplab/meter/host_function.h"

#include <dlfcn.h>
#include <elf.h>

namespace ulplab::meter {
namespace {

std::shared_ptr<void> open_library(const std::string& library) {
  if (library.empty()) fail("the library's name is missing before '#'; write it as in libm.so.6#expf");
  // The loader does not look in the working folder for a bare name, but people expect it to.
  std::error_code ignored;
  const bool local = library.find('/') == std::string::npos && std::filesystem::exists(library, ignored);
  // A library built with -ffast-math turns flush-to-zero on as it loads.
  const DefaultFloatEnvironment environment;
  void* handle = dlopen((local ? "./" + library : library).c_str(), RTLD_NOW | RTLD_LOCAL);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps it per thread
  if (handle == nullptr) fail("cannot load library {}: {}", in_quotes(library), printable(dlerror()));
  return {handle, dlclose};
}

void* find_function(void* handle, const std::string& library, const std::string& symbol) {
  void* address = dlsym(handle, symbol.c_str());
  if (address == nullptr)
    fail("library {} has no symbol {}; a C++ function needs extern \"C\"", in_quotes(library),
         in_quotes(symbol));
  Dl_info place{};
  void* entry = nullptr;
  const bool mapped = dladdr1(address, &place, &entry, RTLD_DL_SYMENT) != 0;
  if (!mapped ||
      (entry != nullptr && ELF64_ST_TYPE(static_cast<const Elf64_Sym*>(entry)->st_info) == STT_OBJECT)) {
    fail("{} in {} is a variable, not a function", in_quotes(symbol), in_quotes(library));
  }
  // A library does not record a function's type. If NAMEf exists too, NAME is likely to take a double.
  if (place.dli_fname != nullptr &&
      std::filesystem::path(place.dli_fname).filename().string().starts_with("libm.so") &&
      dlsym(handle, (symbol + "f").c_str()) != nullptr) {
    fail("{} takes a double; the float function is {}#{}f", in_quotes(symbol), printable(library), symbol);
  }
  return address;
}

// Each copy of the runner keeps the library loaded.
template <class... Floats>
score::Runner runner_at(void* address, const std::shared_ptr<void>& handle, const KernelOptions& options) {
  return host_runner<sizeof...(Floats)>(
      [handle, f = reinterpret_cast<float (*)(Floats...)>(address)](Floats... x) { return f(x...); },
      options);
}

class HostSubject final : public score::Subject {
 public:
  explicit HostSubject(score::Runner runner) : runner_(std::move(runner)) {}

  score::Runner runner(ir::AssumedRounding /*rounding*/, bool /*mpfr_only*/) const override {
    return runner_;
  }
  score::Description description() const override {
    return {"a function compiled for the host", "use eval or measure"};
  }

 private:
  score::Runner runner_;
};

}  // namespace

Candidate prepare_on_host(const std::string& name, score::Runner runner, int arity, KernelOptions options) {
  if (options.modes.ftz || options.modes.saturate)
    fail("{} and {} are modes of the simulated unit, and {} runs on the host", option_text("ftz"),
         option_text("saturate"), in_quotes(name));
  if (!options.function)
    fail("say what {} should compute, as in {}", in_quotes(name), option_text("function", "sinh"));
  const exact::Expression function = exact::parse_expression(*options.function);
  check_arity(function, name, arity);
  require_elementwise(function);
  rows_for(name, function, false, options);
  options.target = nullptr;
  options.launch = {};
  return {{name, {}, {}, function}, options, arity, std::make_shared<HostSubject>(std::move(runner))};
}

score::Runner library_runner(const std::string& library, const std::string& symbol,
                             const KernelOptions& options, int arity) {
  const std::shared_ptr<void> handle = open_library(library);
  void* address = find_function(handle.get(), library, symbol);
  switch (arity) {
    case 1: return runner_at<float>(address, handle, options);
    case 2: return runner_at<float, float>(address, handle, options);
    case 3: return runner_at<float, float, float>(address, handle, options);
    default: return runner_at<float, float, float, float>(address, handle, options);
  }
}

}  // namespace ulplab::meter
