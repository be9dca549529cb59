#include "ulplab/dump/npz.h"

#include <zip.h>

#include "ulplab/base/error.h"
#include "ulplab/base/file.h"

namespace ulplab::dump {
namespace {

// A member that unpacks to more than kFreelyUnpacked bytes may grow at most kMostGrowth times.
constexpr uint64_t kFreelyUnpacked = uint64_t{64} << 20U;
constexpr uint64_t kMostGrowth = 100;

[[noreturn]] void fail_to_unpack(const DumpName& name, std::string_view cause) {
  fail("cannot unpack {}: {}; if the archive is damaged or truncated, copy it again", in_quotes(name.text()),
       printable(cause));
}

std::shared_ptr<zip_t> open_archive(const DumpName& name) {
  if (!is_regular_file(status_of(name.path)))
    fail("{} is a zip archive, which cannot be read from a pipe; give a file", in_quotes(name.path.string()));
  int code = 0;
  if (zip_t* archive = zip_open(name.path.c_str(), ZIP_RDONLY, &code)) return {archive, zip_discard};
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  fail_to_unpack(name, cause);
}

zip_stat_t find_member(zip_t* archive, DumpName name) {
  constexpr std::string_view kExtension = ".npy";
  std::vector<zip_stat_t> members;
  Words names;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); ++i) {
    zip_stat_t member;
    if (zip_stat_index(archive, i, 0, &member) != 0) fail_to_unpack(name, zip_strerror(archive));
    const std::string_view file = member.name;
    if (!file.ends_with(kExtension)) continue;
    members.push_back(member);
    names.emplace_back(file.substr(0, file.size() - kExtension.size()));
  }
  if (members.empty())
    fail(
        "{} is a zip archive with no .npy array in it, like a .pt or .xlsx file; save the values as .npy, "
        ".npz, "
        ".safetensors or .csv",
        in_quotes(name.path.string()));
  if (name.part.ends_with(kExtension) && !has_item(names, name.part))
    name.part.resize(name.part.size() - kExtension.size());
  return members[choose_part(name, "array", names)];
}

}  // namespace

InputFile open_npz_member(const DumpName& name) {
  const std::shared_ptr<zip_t> archive = open_archive(name);
  const zip_stat_t member = find_member(archive.get(), name);
  // The archive's size bounds the packed size, whatever its directory says.
  std::error_code ignored;
  const uint64_t packed = std::min<uint64_t>(member.comp_size, file_size(name.path, ignored));
  if (member.size > kFreelyUnpacked && member.size / kMostGrowth > packed)
    fail("{} unpacks from {} bytes to {}, over the limit of {} times; save it uncompressed, with np.savez",
         in_quotes(name.text()), with_commas(packed), with_commas(member.size), kMostGrowth);
  zip_file_t* opened = zip_fopen_index(archive.get(), member.index, 0);
  if (opened == nullptr) fail_to_unpack(name, zip_strerror(archive.get()));
  // The deleter keeps the archive open for as long as the member is.
  const std::shared_ptr<zip_file_t> file(opened, [archive](zip_file_t* done) { zip_fclose(done); });
  return {in_quotes(name.text()), member.size, [file, name, left = member.size]() mutable {
            std::string piece(std::min<uint64_t>(InputFile::kPiece, left + 1), '\0');
            const zip_int64_t count = zip_fread(file.get(), piece.data(), piece.size());
            if (count < 0) fail_to_unpack(name, zip_file_strerror(file.get()));
            piece.resize(count);
            if (piece.size() > left || (piece.empty() && left > 0))
              fail_to_unpack(name, "its size is not the one that the archive lists");
            left -= piece.size();
            return piece;
          }};
}

}  // namespace ulplab::dump
