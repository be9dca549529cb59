#include "ulplab/meter/dump_subject.h"

#include "ulplab/dump/dump_set.h"
#include "ulplab/number/value_text.h"

namespace ulplab::meter {
namespace {

class DumpSubject final : public score::Subject {
 public:
  DumpSubject(DumpFiles files, Type dtype, std::optional<Type> out_dtype)
      : files_(std::move(files)), dtype_(dtype), out_dtype_(out_dtype) {}

  // Each run reads the files through. compare() scores a whole dump in one reading, and has no need of it.
  score::Runner runner(ir::AssumedRounding /*rounding*/, bool /*mpfr_only*/) const override {
    return [copy = *this](const Columns& inputs, auto got) { copy.look_up(inputs, got); };
  }
  score::Description description() const override { return {"a dump", "use compare"}; }

 private:
  // Gives each input the output of the first element that has it.
  void look_up(const Columns& inputs, std::span<Bits> got) const {
    std::multimap<score::Input, size_t> wanted;
    for (size_t i = 0; i < got.size(); ++i) wanted.emplace(operands_at(inputs, i), i);
    dump::DumpSet dumps(files_.inputs, files_.got, dtype_, {}, false, {out_dtype_});
    const auto next = [&](size_t file, Bits& value) { return dumps.read(file, {&value, 1}) == 1; };
    score::Input input{};
    const auto next_input = [&] {
      for (size_t file = 0; file < files_.inputs.size(); ++file) {
        if (!next(file, input.at(file))) return false;
      }
      return true;
    };
    for (Bits output = 0; next_input() && next(files_.inputs.size(), output);) {
      while (const auto entry = wanted.extract(input)) got[entry.mapped()] = output;
    }
    dumps.finish();
    if (!wanted.empty())
      fail("{} has no output for the input {}", in_quotes(files_.got.text()),
           bits_text(dtype_, wanted.begin()->first[0]));
  }

  DumpFiles files_;
  Type dtype_;
  std::optional<Type> out_dtype_;
};

}  // namespace

Candidate prepare_dump(const DumpFiles& files, Type dtype, const exact::Expression& function,
                       std::optional<Type> out_dtype) {
  return {{files.got.text(), {}, {}, function},
          {.dtype = dtype, .target = nullptr, .out_dtype = out_dtype},
          static_cast<int>(files.inputs.size()),
          std::make_shared<DumpSubject>(files, dtype, out_dtype)};
}

}  // namespace ulplab::meter
