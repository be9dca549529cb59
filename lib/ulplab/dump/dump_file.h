#pragma once

#include "ulplab/dump/dump_reader.h"

namespace ulplab::dump {

// A file whose format is known, and whose dtype may not be yet.
class DumpFile {
 public:
  explicit DumpFile(DumpName name);

  // The type that its header names. Raw files and plain text have none.
  const std::optional<StoredType>& type() const { return type_; }

  // Throws if the file cannot be read without a given dtype. Plain text can be, as fp32.
  void check_needs_no_dtype() const;

  std::unique_ptr<DumpReader> read_as(Type dtype, const Purpose& purpose = {}) &&;

 private:
  DumpName name_;
  InputFile file_;
  DumpFormat format_;
  std::optional<StoredType> type_;
  ArrayLayout layout_;               // of a binary file
  std::unique_ptr<DumpReader> log_;  // of a DumpTensor log
};

// Whether the file's content and its extension both allow that it is bare bytes of any type.
bool may_be_raw(const DumpName& name);

}  // namespace ulplab::dump
