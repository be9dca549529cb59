#include "ulplab/ascendc/subject.h"

#include <fmt/ranges.h>
#include <cstring>

#include "ulplab/base/error.h"

namespace ulplab::ascendc {
namespace {

// A 16-bit integer is most often half of a wider value, so its neighbour is shown too where they differ.
std::string result_bits(const Event& event) {
  size_t size = std::min<size_t>(size_of(event.type), event.result.size());
  const bool halves = event.type == Element::i16 || event.type == Element::u16;
  if (halves && event.result.size() >= 4 && event.result.substr(0, 2) != event.result.substr(2, 2)) size = 4;
  uint64_t bits = 0;
  std::memcpy(&bits, event.result.data(), size);
  return fmt::format("0x{:0{}x}", bits, 2 * size);
}

}  // namespace

OperatorSubject::OperatorSubject(const Request& request, const WarningSink& warn, bool names_from_folder)
    : op_(std::make_shared<Operator>(request, warn)), launch_(request.launch), warn_(warn) {
  if (names_from_folder) names_from_ = std::filesystem::absolute(request.folder / ".").lexically_normal();
}

std::vector<double> OperatorSubject::affine(Affine part) const {
  std::vector<double> values(launch_.row.value(), part == Affine::gamma ? 1 : 0);
  for (const Argument& argument : op_->plan().arguments) {
    const std::optional<Type> type = dtype_of(argument.type);
    if (argument.role != Role::bound || !type) continue;
    const std::optional<Affine> named = affine_named(argument.name);
    const auto is = [&](const char* value) { return argument.contents == encode(argument.type, value); };
    const std::string option = option_text("bind", printable(argument.name));
    if (!named && !is("0") && !is("1"))
      fail("{}: the name does not say whether it is gamma or beta, so it may only be 1 or 0", option);
    if (named != part) continue;
    const size_t size = size_of(argument.type);
    const size_t count = argument.contents.size() / size;
    if (count != 1 && count != values.size())
      fail("{}: the file has {} elements, and a row has {}", option, count, values.size());
    for (size_t i = 0; i < values.size(); ++i) {
      Bits bits = 0;
      std::memcpy(&bits, &argument.contents[i % count * size], size);
      values[i] = format_of(*type).to_double(bits);
    }
  }
  return values;
}

// An operator over rows takes their length from the launch's shape, which the shape of its input does not
// set.
void OperatorSubject::warn_of_shape(std::span<const uint64_t> shape) const {
  if (!warn_ || launch_.length || launch_.row || shape.size() < 2) return;
  const std::vector<int64_t>& launched = op_->setup().shape;
  if (std::cmp_equal(shape.back(), launched.back()) || op_->is_elementwise()) return;
  warn_(fmt::format(
      "warning: the operator's outputs depend on their position, and it is launched with the shape {}, "
      "not the input's; pass {}",
      fmt::join(launched, "x"), option_text("length", fmt::to_string(fmt::join(shape, "x")))));
}

std::vector<score::Finding> OperatorSubject::findings() const {
  std::vector<score::Finding> all;
  for (const Finding& found : op_->findings())
    all.push_back({std::string(name_of(found.kind)), found.warning, found.text()});
  return all;
}

std::optional<score::CallTrace> OperatorSubject::calls(std::span<const Bits> input,
                                                       ir::AssumedRounding rounding) const {
  const Operator::History history = op_->history(input, rounding);
  std::map<std::string, std::vector<std::string>> files;
  score::CallTrace trace{{}, history.outputs};
  for (const Event& event : history.calls) {
    std::vector<std::string>& lines = files[event.file];
    if (lines.empty()) lines = split(host::bytes_of(event.file).value_or(""), "\n");
    std::vector<std::string> operands;
    for (const int source : event.sources) operands.push_back(fmt::format("v{}", source + 1));
    if (!event.scalar.empty()) operands.push_back(event.scalar);
    trace.calls.push_back({host::shown_path(event.file), event.line, event.name,
                           std::string(event.type == Element::boolean ? "mask" : name_of(event.type)),
                           operands, decode(event.type, event.result), result_bits(event), event.cycles,
                           event.line >= 1 && event.line <= std::ssize(lines) ? lines[event.line - 1] : ""});
  }
  return trace;
}

}  // namespace ulplab::ascendc
