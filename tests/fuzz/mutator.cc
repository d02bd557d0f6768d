// Changing bytes at random mostly breaks a length or a checksum, and the reader stops there. This
// mutator changes what lies beneath them, and favours the numbers that break arithmetic.

#include <fmt/core.h>
#include <sqlite3.h>
#include <zstd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

#include "engine/job/snapshot.h"
#include "engine/readers/common/protobuf_wire.h"
#include "engine/readers/tfprof/event_file.h"
#include "tests/fuzz/dice.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/trace_mutator.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace proflint::fuzz {
namespace {

class Mutator : Dice {
 public:
  Mutator(unsigned seed, size_t most_bytes) : Dice(seed), most_bytes_(most_bytes) {}

  std::string Any(std::string_view bytes) {
    if (OneIn(10)) return Raw(bytes);
    if (IsSnapshot(bytes)) return Snapshot(bytes);
    if (bytes.starts_with("SQLite format 3")) return Sqlite(bytes);
    if (tfprof::IsEventFile(bytes)) return EventFile(bytes);
    if (bytes.size() > 2 * kTarBlock && bytes.substr(257).starts_with("ustar")) return Tar(bytes);
    if (bytes.starts_with('\x80')) return Pickle(bytes);
    if (OneIn(4)) return Protobuf(bytes);
    const std::optional<std::string> trace = MutateTrace(bytes, most_bytes_, Below(SIZE_MAX));
    return trace ? *trace : Protobuf(bytes);
  }

 private:
  static constexpr size_t kTarBlock = 512;

  static std::string Raw(std::string_view bytes) {
    std::string changed(bytes);
    changed.resize(bytes.size() + 64);
    changed.resize(
        LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(changed.data()), bytes.size(), changed.size()));
    return changed;
  }

  // What lies between two of the `ends`, and its place.
  std::pair<size_t, size_t> Piece(std::string_view text, std::string_view ends) {
    const size_t first = text.find_last_of(ends, Below(text.size() + 1)) + 1;
    return {first, std::min(text.find_first_of(ends, first), text.size()) - first};
  }

  // Replaces a line, a word or a number.
  std::string Text(std::string_view text) {
    if (OneIn(2)) {
      const std::string_view ends = OneIn(3) ? "\n" : "\n\t ,:[]{}";
      const auto [first, size] = Piece(text, ends);
      const auto [from, length] = Piece(text, ends);
      const std::string other(text.substr(from, length));
      return std::string(text).replace(
          first, size, OneIn(4) ? Word({"", "[]", "{}", "~", "\"\"", "[[1]]", "{a: b}"}) : other);
    }
    const size_t start = text.find_first_of("0123456789", Below(text.size() + 1));
    if (start == std::string_view::npos || OneIn(3)) return Raw(text);
    const size_t first = text.find_last_not_of("0123456789.", start) + 1;
    return std::string(text).replace(first, text.find_first_not_of("0123456789.", start) - first,
                                     Numeral());
  }

  static void Append(const WireField& field, std::string& bytes) {
    AppendVarint(field.number << 3 | static_cast<uint64_t>(field.type), bytes);
    if (field.type == WireType::kVarint) return AppendVarint(field.bits, bytes);
    if (field.type == WireType::kBytes) {
      AppendVarint(field.bytes.size(), bytes);
      bytes += field.bytes;
      return;
    }
    bytes.append(reinterpret_cast<const char*>(&field.bits),
                 field.type == WireType::kFixed64 ? 8 : 4);
  }

  // Drops, repeats, adds or changes one field, at any depth. What is no message is text.
  std::string Protobuf(std::string_view bytes) {
    std::vector<WireField> fields;
    WireFields message(bytes);
    for (const WireField& field : message) fields.push_back(field);
    if (message.state() != WireState::kSound || fields.empty()) return Text(bytes);
    const auto at = fields.begin() + static_cast<int64_t>(Below(fields.size()));
    std::string inner;
    if (OneIn(16)) {
      fields.erase(at);
    } else if (OneIn(16)) {
      fields.insert(at, WireField(OneOf(fields)));
    } else if (OneIn(16)) {
      fields.push_back({.number = 1 + Below(16), .bits = static_cast<uint64_t>(Integer())});
    } else if (at->type == WireType::kBytes) {
      at->bytes = inner = Protobuf(at->bytes);
    } else {
      at->bits = OneIn(3) ? Below(32) : Integer();
    }
    std::string changed;
    for (const WireField& field : fields) Append(field, changed);
    return changed;
  }

  // Changes a number, or puts one value in another's place. The memo keeps its order.
  std::string Pickle(std::string_view bytes) {
    std::vector<std::string_view> numbers, values;
    for (std::string_view rest = bytes; rest.size() > 9;) {
      const auto is = [&](std::string_view opcodes) { return opcodes.find(rest[0]) != rest.npos; };
      size_t size = is("Khq\x80") ? 2 : is("M") ? 3 : is("Jjr") ? 5 : is("G\x95") ? 9 : 1;
      if (is("\x8a\x8c")) size = 2 + static_cast<uint8_t>(rest[1]);
      if (is("X")) size = size_t{5} + tfprof::LittleEndian<uint32_t>(rest.substr(1));
      if (size > rest.size()) break;
      if (is("KMJ\x8a")) numbers.push_back(rest.substr(0, size));
      if (is("hjX\x8c\x88\x89N")) values.push_back(rest.substr(0, size));
      rest.remove_prefix(size);
    }
    const auto& pieces = OneIn(2) ? numbers : values;
    if (pieces.empty()) return Raw(bytes);
    const std::string_view piece = OneOf(pieces);
    std::string other(OneOf(pieces));
    if (&pieces == &numbers && OneIn(2)) {
      const int64_t number = OneIn(2) ? Integer() : static_cast<int64_t>(Below(64) << Below(36));
      other.assign("\x8a\x08").append(reinterpret_cast<const char*>(&number), sizeof(number));
    }
    return std::string(bytes).replace(piece.data() - bytes.data(), piece.size(), other);
  }

  std::string Snapshot(std::string_view bytes) {
    const std::string_view frame = bytes.substr(bytes.find('\0') + 1);
    const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    if (size > kLimits.max_bytes) return Raw(bytes);
    std::string content(size, '\0');
    ZSTD_decompress(content.data(), size, frame.data(), frame.size());
    content = Protobuf(content);

    static const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd(ZSTD_createCCtx(),
                                                                           ZSTD_freeCCtx);
    ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_checksumFlag, 1);
    std::string packed(ZSTD_compressBound(content.size()), '\0');
    packed.resize(
        ZSTD_compress2(zstd.get(), packed.data(), packed.size(), content.data(), content.size()));
    return packed.insert(0, bytes.substr(0, bytes.size() - frame.size()));
  }

  // Each record is its length, a checksum, an Event and a checksum.
  std::string EventFile(std::string_view bytes) {
    std::string changed;
    while (bytes.size() >= 16 && tfprof::LittleEndian<uint64_t>(bytes) <= bytes.size() - 16) {
      std::string record(bytes.substr(12, tfprof::LittleEndian<uint64_t>(bytes)));
      bytes.remove_prefix(record.size() + 16);
      if (OneIn(2)) record = Protobuf(record);
      const uint64_t size = record.size();
      const std::string length(reinterpret_cast<const char*>(&size), sizeof(size));
      changed.append(length).append(ChecksumOf(length)).append(record).append(ChecksumOf(record));
    }
    return changed;
  }

  // Changes members, which is how the files of one run are tried together.
  std::string Tar(std::string_view bytes) {
    constexpr size_t kSizeAt = 124, kSumAt = 148, kTypeAt = 156;
    const auto padded = [](size_t size) { return (size + kTarBlock - 1) / kTarBlock * kTarBlock; };
    std::string changed;
    while (bytes.size() >= kTarBlock && bytes[0] != '\0') {
      std::string header(bytes.substr(0, kTarBlock));
      bytes.remove_prefix(kTarBlock);
      std::string member(bytes.substr(0, std::strtoull(&header[kSizeAt], nullptr, 8)));
      bytes.remove_prefix(std::min(bytes.size(), padded(member.size())));
      if (header[kTypeAt] == '0' && OneIn(2)) member = Any(member);
      header.replace(kSizeAt, 11, fmt::format("{:011o}", member.size()));
      header.replace(kSumAt, 8, 8, ' ');
      unsigned sum = 0;
      for (const unsigned char byte : header) sum += byte;
      header.replace(kSumAt, 7, fmt::format("{:07o}", sum));
      member.resize(padded(member.size()));
      changed.append(header).append(member);
    }
    return changed.append(2 * kTarBlock, '\0');
  }

  // Changes some cells of one column.
  std::string Sqlite(std::string_view bytes) {
    const std::string path = Save("mutated.sqlite", bytes);
    sqlite3* database = nullptr;
    sqlite3_open(path.c_str(), &database);
    const std::unique_ptr<sqlite3, decltype(&sqlite3_close)> owner(database, sqlite3_close);
    std::vector<std::string> updates;
    const auto keep = [](void* all, int /*count*/, char** cells, char** /*names*/) {
      if (cells[0] != nullptr) static_cast<decltype(updates)*>(all)->emplace_back(cells[0]);
      return 0;
    };
    sqlite3_exec(database,
                 "PRAGMA synchronous = OFF; SELECT format('UPDATE [%s] SET [%s]', t.name, c.name) "
                 "FROM sqlite_master t, pragma_table_info(t.name) c",
                 keep, &updates, nullptr);
    if (updates.empty()) return Raw(bytes);
    const std::string value = Numeral();
    const size_t every = 1 + Below(6);
    const std::string sql =
        fmt::format("{} = {} WHERE rowid % {} = {}", OneOf(updates), value, every, Below(every));
    sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr);
    const absl::StatusOr<InputFile> file = InputFile::FromPath(path);
    return file.ok() ? file->ReadAll().value_or("") : "";
  }

  size_t most_bytes_;
};

}  // namespace
}  // namespace proflint::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  const std::string changed =
      proflint::fuzz::Mutator(seed, max_size).Any(proflint::fuzz::Bytes(data, size));
  return changed.copy(reinterpret_cast<char*>(data), max_size);
}
