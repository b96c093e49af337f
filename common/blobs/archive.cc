#include "common/blobs/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <clocale>
#include <set>

#include "common/errors.h"

namespace qaas {
namespace {

using Archive = std::unique_ptr<archive, int (*)(archive*)>;
using Entry = std::unique_ptr<archive_entry, void (*)(archive_entry*)>;

// libarchive converts names to the thread's locale, and the C locale has only ASCII.
class Utf8Names {
 public:
  Utf8Names() {
    static locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    before_ = uselocale(utf8);
  }
  Utf8Names(const Utf8Names&) = delete;
  ~Utf8Names() { uselocale(before_); }

 private:
  locale_t before_;
};

void Check(archive* handle, la_ssize_t status, const fs::path& subject) {
  if (status >= ARCHIVE_WARN) return;
  const char* cause = archive_error_string(handle);
  throw std::runtime_error(subject.string() + ": " +
                           (cause != nullptr ? cause : "damaged archive"));
}

Entry NewEntry(const fs::path& name, mode_t mode) {
  Entry entry(archive_entry_new(), archive_entry_free);
  archive_entry_copy_pathname(entry.get(), name.c_str());
  archive_entry_set_mode(entry.get(), mode);
  return entry;
}

void ForEachEntry(const fs::path& file,
                  const std::function<void(archive*, archive_entry*)>& visit) {
  const Utf8Names names;
  const Archive reader(archive_read_new(), archive_read_free);
  archive_read_support_filter_all(reader.get());
  archive_read_support_format_all(reader.get());
  Check(reader.get(), archive_read_open_filename(reader.get(), file.c_str(), 1 << 16), file);
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
    Check(reader.get(), status, file);
    visit(reader.get(), entry);
  }
}

fs::path Inside(const fs::path& folder, const char* name) {
  const fs::path path = (folder / (name != nullptr ? name : "..")).lexically_normal();
  if (!IsWithin(path, folder)) {
    throw std::runtime_error("the archive's entry " + path.string() + " leads out of its folder");
  }
  return WithoutLastSlash(path);
}

}  // namespace

ArchiveWriter::ArchiveWriter(const fs::path& file, Names names)
    : archive_(archive_write_new(), archive_write_free) {
  archive* writer = archive_.get();
  Check(writer, archive_write_add_filter_zstd(writer), file);
  // pax keeps nanoseconds, by which make orders generated files.
  Check(writer, archive_write_set_format_pax(writer), file);
  Check(writer, archive_write_set_options(writer, "compression-level=1"), file);
  if (names == Names::kAnyBytes)
    Check(writer, archive_write_set_options(writer, "hdrcharset=BINARY"), file);
  Check(writer, archive_write_open_filename(writer, file.c_str()), file);
}

void ArchiveWriter::Add(const fs::path& from, const fs::path& name) {
  struct stat status{};
  if (stat(from.c_str(), &status) != 0) ThrowErrno("cannot read " + from.string());
  const bool is_file = S_ISREG(status.st_mode);
  if (!is_file && !S_ISDIR(status.st_mode)) return;
  // The copy of a read-only tree must be fit to build in.
  const Entry entry = NewEntry(name, (status.st_mode & (S_IFMT | 0777)) | (is_file ? 0600 : 0700));
  archive_entry_set_mtime(entry.get(), status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  archive_entry_set_size(entry.get(), is_file ? status.st_size : 0);
  Check(archive_.get(), archive_write_header(archive_.get(), entry.get()), from);
  if (!is_file) return;
  const Descriptor file = Open(from, O_RDONLY);
  for (std::string part; !(part = ReadSome(file)).empty();) {
    Check(archive_.get(), archive_write_data(archive_.get(), part.data(), part.size()), from);
  }
}

void ArchiveWriter::AddLink(const fs::path& name, const fs::path& target) {
  const Entry entry = NewEntry(name, S_IFLNK | 0777);
  archive_entry_copy_symlink(entry.get(), target.c_str());
  Check(archive_.get(), archive_write_header(archive_.get(), entry.get()), name);
}

void ArchiveWriter::AddTree(const fs::path& from, const fs::path& name, const Filter& wanted) {
  const std::function<void(const fs::path&)> add = [&](const fs::path& path) {
    Add(path, (name / path.lexically_relative(from)).lexically_normal());
    if (!fs::is_directory(path)) return;
    const std::set<fs::path> children{fs::directory_iterator(path), fs::directory_iterator()};
    for (const fs::path& child : children) {
      const fs::path relative = child.lexically_relative(from);
      if (wanted && !wanted(relative)) continue;
      if (fs::is_symlink(child)) {
        const fs::path target = fs::read_symlink(child);
        AddLink(name / relative, IsWithin(target, from) ? target.lexically_relative(path) : target);
      } else {
        add(child);
      }
    }
  };
  if (fs::is_directory(from)) {
    add(from);
  } else {
    Add(from, name);
  }
}

void ArchiveWriter::BeginPrivateFile(const fs::path& name, std::uint64_t bytes) {
  const Entry entry = NewEntry(name, S_IFREG | 0600);
  archive_entry_set_mtime(entry.get(), std::time(nullptr), 0);
  archive_entry_set_size(entry.get(), la_int64_t(bytes));
  Check(archive_.get(), archive_write_header(archive_.get(), entry.get()), name);
}

void ArchiveWriter::Write(std::string_view bytes) {
  Check(archive_.get(), archive_write_data(archive_.get(), bytes.data(), bytes.size()),
        "cannot write an archive");
}

void ArchiveWriter::Finish() {
  Check(archive_.get(), archive_write_close(archive_.get()), "cannot finish an archive");
}

void Unpack(const fs::path& file, const fs::path& folder) {
  fs::create_directories(folder);
  const fs::path root = fs::canonical(folder);
  const Archive writer(archive_write_disk_new(), archive_write_free);
  archive_write_disk_set_options(writer.get(), ARCHIVE_EXTRACT_TIME |
                                                   ARCHIVE_EXTRACT_SECURE_NODOTDOT |
                                                   ARCHIVE_EXTRACT_SECURE_SYMLINKS);
  ForEachEntry(file, [&](archive* reader, archive_entry* entry) {
    const mode_t type = archive_entry_filetype(entry);
    if (type == AE_IFCHR || type == AE_IFBLK || type == AE_IFIFO || type == AE_IFSOCK) return;
    archive_entry_copy_pathname(entry, Inside(root, archive_entry_pathname(entry)).c_str());
    if (const char* target = archive_entry_hardlink(entry); target != nullptr) {
      archive_entry_copy_hardlink(entry, Inside(root, target).c_str());
    }
    // Extraction reports a full disk as a mere warning.
    const int status = archive_read_extract2(reader, entry, writer.get());
    Check(reader, status == ARCHIVE_OK ? ARCHIVE_OK : ARCHIVE_FATAL, file);
  });
  Check(writer.get(), archive_write_close(writer.get()), file);
}

void ReadMembers(const fs::path& file,
                 const std::function<void(const std::string&, std::string_view)>& visit) {
  ForEachEntry(file, [&](archive* reader, archive_entry* entry) {
    const char* name = archive_entry_pathname(entry);
    // The members of an ar archive have no type at all.
    if (name == nullptr || archive_entry_filetype(entry) == AE_IFDIR) return;
    std::string content;
    std::array<char, 1 << 16> part{};
    for (la_ssize_t count = 0;
         (count = archive_read_data(reader, part.data(), part.size())) != 0;) {
      Check(reader, count < 0 ? ARCHIVE_FATAL : ARCHIVE_OK, file);
      content.append(part.data(), count);
    }
    visit(name, content);
  });
}

}  // namespace qaas
