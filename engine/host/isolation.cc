#include "engine/host/isolation.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <new>

#include "engine/base/status.h"
#include "engine/base/text.h"

namespace proflint {
namespace {

using Task = std::function<std::string(size_t)>;

// The child sends one of these for each task, and then `size` bytes.
struct Header {
  enum class Kind : uint64_t {
    kUnset,
    kResult = 0x70726f66,
    kPrinted,
    kOutOfMemory,
    kAtMemoryLimit
  };
  Kind kind;
  uint64_t size;
};

constexpr uint64_t kMaxResultBytes = uint64_t{1} << 30;
constexpr size_t kQuotedOutput = 60;

int64_t Now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

// ---- In the child.

int result_pipe = -1;
size_t little_memory_bytes = 0;  // With less than this left, the child is at its limit.

void WriteAll(const void* data, size_t size) {
  for (const char* at = static_cast<const char*>(data); size > 0;) {
    const ssize_t written = write(result_pipe, at, size);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) _exit(EXIT_FAILURE);
    at += written;
    size -= written;
  }
}

void Send(Header::Kind kind, std::string_view bytes) {
  const Header header{kind, bytes.size()};
  WriteAll(&header, sizeof(header));
  WriteAll(bytes.data(), bytes.size());
}

[[noreturn]] void DieOutOfMemory() {
  Send(Header::Kind::kOutOfMemory, "");
  _exit(EXIT_FAILURE);
}

// C code that ignores a null from malloc crashes. But errno may be from a failure that it handled.
void OnCrash(int signal) {
  if (errno == ENOMEM && mmap(nullptr, little_memory_bytes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED) {
    Send(Header::Kind::kAtMemoryLimit, "");
  }
  raise(signal);
}

void LimitMemory(int64_t more_bytes) {
  char text[64] = {};
  const int statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  const bool known = statm >= 0 && read(statm, text, sizeof(text) - 1) > 0;
  if (statm >= 0) close(statm);
  rlimit limit{};
  if (!known || getrlimit(RLIMIT_AS, &limit) != 0) return;
  const rlim_t mapped = std::strtoull(text, nullptr, 10) * sysconf(_SC_PAGESIZE);
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_cur, mapped + more_bytes);
  setrlimit(RLIMIT_AS, &limit);
}

// Gives the end of a pipe that holds the start of what is written to stdout. Writes never block.
int CaptureStdout() {
  int ends[2];
  if (pipe2(ends, O_NONBLOCK) != 0 || dup2(ends[1], STDOUT_FILENO) < 0) _exit(EXIT_FAILURE);
  return ends[0];
}

void Confine(const IsolationLimits& limits) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  // Runs first, so that a call of exit() does none of the parent's cleaning up.
  on_exit([](int status, void*) { _exit(status); }, nullptr);
  std::set_new_handler(DieOutOfMemory);
  little_memory_bytes = limits.memory_bytes / 8;
  struct sigaction action{};
  action.sa_handler = OnCrash;
  action.sa_flags = SA_RESETHAND | SA_NODEFER;
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT}) sigaction(signal, &action, nullptr);
  LimitMemory(limits.memory_bytes);
}

// An exception must end the child here, and not unwind into the parent's code.
[[noreturn]] void Serve(size_t first, size_t count, const Task& task,
                        const IsolationLimits& limits) noexcept {
  const int output = CaptureStdout();
  Confine(limits);
  for (size_t index = first; index < count; ++index) {
    errno = 0;
    const std::string result = task(index);
    std::fflush(stdout);
    char printed[kQuotedOutput];
    if (const ssize_t size = read(output, printed, sizeof(printed)); size > 0) {
      Send(Header::Kind::kPrinted, {printed, static_cast<size_t>(size)});
      break;
    }
    Send(Header::Kind::kResult, result);
  }
  std::fflush(nullptr);
  _exit(EXIT_SUCCESS);
}

// ---- In the parent.

class Child {
 public:
  explicit Child(const IsolationLimits& limits) : limits_(limits) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { Stop(); }

  absl::Status Start(size_t first, size_t count, const Task& task) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return CannotStart();
    std::fflush(nullptr);  // Or the child would write the same buffers again.
    pid_ = fork();
    if (pid_ == 0) {
      close(ends[0]);
      result_pipe = ends[1];
      Serve(first, count, task, limits_);
    }
    const absl::Status status = pid_ < 0 ? CannotStart() : absl::OkStatus();
    close(ends[1]);
    pipe_ = ends[0];
    return status;
  }

  // After a failure the child is of no more use.
  absl::StatusOr<std::string> Receive() {
    deadline_ = Now() + std::min(limits_.time_ns, INT64_MAX / 2);
    Header header{};
    RETURN_IF_ERROR(Read(&header, sizeof(header)));
    if (header.kind == Header::Kind::kOutOfMemory) {
      return absl::ResourceExhaustedError(
          fmt::format("it ran out of memory (the limit is {})", FormatBytes(limits_.memory_bytes)));
    }
    if (header.kind == Header::Kind::kAtMemoryLimit) {
      // The pipe closes when the crash is complete.
      const absl::Status crash = Read(&header, sizeof(header));
      return absl::AbortedError(fmt::format("{} while out of memory (the limit is {})",
                                            std::string(crash.message()),
                                            FormatBytes(limits_.memory_bytes)));
    }
    const bool known =
        header.kind == Header::Kind::kResult || header.kind == Header::Kind::kPrinted;
    if (!known || header.size > kMaxResultBytes) {
      return absl::DataLossError("it sent results that are damaged or too large");
    }
    std::string bytes(header.size, '\0');
    RETURN_IF_ERROR(Read(bytes.data(), bytes.size()));
    if (header.kind == Header::Kind::kResult) return bytes;
    const std::string line = Printable(ToValidUtf8(bytes.substr(0, bytes.find('\n'))));
    return absl::AbortedError(
        fmt::format("it printed to stdout (\"{}\"), which is for the report; use stderr", line));
  }

 private:
  static absl::Status CannotStart() {
    return absl::UnavailableError(
        fmt::format("no process could be started for it: {}", std::strerror(errno)));
  }

  absl::Status Read(void* data, size_t size) {
    for (char* at = static_cast<char*>(data); size > 0;) {
      const int64_t left_ms = (deadline_ - Now()) / 1'000'000 + 1;
      if (left_ms <= 0) {
        return absl::ResourceExhaustedError(
            fmt::format("it did not finish within {}", FormatDuration(limits_.time_ns)));
      }
      pollfd readable{pipe_, POLLIN, 0};
      if (poll(&readable, 1, static_cast<int>(std::min<int64_t>(left_ms, 1000))) <= 0) continue;
      const ssize_t count = read(pipe_, at, size);
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) return HowItEnded(Stop());
      at += count;
      size -= count;
    }
    return absl::OkStatus();
  }

  static absl::Status HowItEnded(int status) {
    if (!WIFSIGNALED(status)) {
      return absl::AbortedError(fmt::format("it exited with status {}", WEXITSTATUS(status)));
    }
    return absl::AbortedError(fmt::format("it crashed ({})", strsignal(WTERMSIG(status))));
  }

  // Ends the child and whatever it started, and gives its wait status.
  int Stop() {
    int status = 0;
    if (pid_ > 0) {
      kill(-pid_, SIGKILL);
      kill(pid_, SIGKILL);
      while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
      }
    }
    if (pipe_ >= 0) close(pipe_);
    pid_ = pipe_ = -1;
    return status;
  }

  IsolationLimits limits_;
  pid_t pid_ = -1;
  int pipe_ = -1;
  int64_t deadline_ = 0;
};

}  // namespace

std::vector<absl::StatusOr<std::string>> RunIsolated(size_t count, const Task& task,
                                                     const IsolationLimits& limits) {
  std::vector<absl::StatusOr<std::string>> results;
  while (results.size() < count) {
    Child child(limits);
    if (const absl::Status started = child.Start(results.size(), count, task); !started.ok()) {
      results.emplace_back(started);
      continue;
    }
    do {
      results.push_back(child.Receive());
    } while (results.back().ok() && results.size() < count);
  }
  return results;
}

}  // namespace proflint
