#include "python/call.h"

#include <cmath>

#include "ulplab/base/stop.h"
#include "ulplab/number/float_environment.h"

namespace ulplab::python {
namespace {

// The value that Python's json module would read from this JSON's text.
nb::object to_python(const Json& json) {
  if (json.is_object()) {
    nb::dict dict;
    for (const auto& item : json.items()) dict[to_python(item.key())] = to_python(item.value());
    return dict;
  }
  if (json.is_array()) {
    nb::list list;
    for (const Json& item : json) list.append(to_python(item));
    return list;
  }
  if (const auto* text = json.get_ptr<const std::string*>())
    return nb::steal(PyUnicode_DecodeUTF8(text->data(), std::ssize(*text), "replace"));
  if (json.is_boolean()) return nb::cast(json.get<bool>());
  if (json.is_number_unsigned()) return nb::cast(json.get<uint64_t>());
  if (json.is_number_integer()) return nb::cast(json.get<int64_t>());
  return json.is_number() && std::isfinite(json.get<double>()) ? nb::cast(json.get<double>()) : nb::none();
}

}  // namespace

request::Use use_of(const std::string& command) {
  const std::map<std::string, request::Use> uses = {
      {"check", request::kCheck},       {"choose", request::kChoose}, {"compare", request::kCompare},
      {"explain", request::kExplain},   {"fit", request::kFit},       {"measure", request::kMeasure},
      {"optimize", request::kOptimize}, {"run", request::kRun},       {"show", request::kShow}};
  return uses.at(command);
}

nb::object serve(Call& call, const std::string& command, const std::vector<std::string>& arguments,
                 const Given& given, const Work& work) {
  Json result;
  {
    const nb::gil_scoped_release release;
    const DefaultFloatEnvironment environment;
    const StopScope stop(call.stop.get_token());
    // The thread ends with the call, so MPFR's caches for it are freed.
    const std::shared_ptr<void> caches(nullptr, [](void*) { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); });
    Request request =
        read_request(use_of(command), {given.begin(), given.end()},
                     once_each([&call](const std::string& line) { call.messages.push_back(line); }));
    request.kernel.held_files = call.held_files;
    FrontEnd front_end{
        {"ulplab", command}, [&](uint64_t /*total*/, const auto& sweep) {
          sweep({request.threads, [&call](uint64_t /*inputs*/) { throw_if_stopped(call.stop.get_token()); }});
        }};
    for (const auto& words : {arguments, flags_for(request, use_of(command))})
      front_end.command.insert(front_end.command.end(), words.begin(), words.end());
    result = work(request, front_end);
  }
  return to_python(result);
}

}  // namespace ulplab::python
