#include <malloc.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <new>
#include <string_view>
#include <tuple>

#include "tools/proflint/commands.h"
#include "tools/proflint/json_failure.h"

namespace proflint::cli {
namespace {

// Lives from a failed allocation until that has been dealt with, on whichever thread.
struct FailedAllocation : std::bad_alloc {
  FailedAllocation() { ++pending; }
  FailedAllocation(const FailedAllocation& other) : std::bad_alloc(other) { ++pending; }
  ~FailedAllocation() override { --pending; }

  static inline std::atomic<int> pending = 0;
};

// Unwinding usually ends in an error that names the file. But Abseil's tables do not survive a
// failed allocation, and even a message needs memory. Any other crash stays the crash that it is.
void OnCrash(int signal) {
  if (FailedAllocation::pending == 0) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
    return;
  }
  constexpr std::string_view kMessage = "error: out of memory\n";
  std::ignore = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  WriteJsonOutOfMemory();
  _exit(static_cast<int>(Exit::kFailed));
}

void OnFailedAllocation() {
  for (const int signal : {SIGABRT, SIGBUS, SIGSEGV}) std::signal(signal, OnCrash);
  throw FailedAllocation();
}

void AddCommands(const Command& root) {
  AddCheckCommand(root);
  AddRunCommand(root);
  AddShowCommand(root);
  AddQueryCommand(root);
  AddWhatIfCommand(root);
  AddDiffCommand(root);
  AddSnapshotCommand(root);
  AddKeepCommand(root);
  AddHistoryCommand(root);
  AddWatchCommand(root);
  AddRulesCommand(root);
  AddTfprofCommand(root);
}

}  // namespace
}  // namespace proflint::cli

int main(int argc, char** argv) {
  // A closed pipe or a file size limit then gives status 2.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::set_new_handler(proflint::cli::OnFailedAllocation);
  // Left to itself, glibc soon keeps even large freed columns, which adds a sixth to the peak.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TRIM_THRESHOLD, 4 << 20);
  proflint::cli::FindJsonReaders({argv + 1, argv + argc});
  const int status = proflint::cli::Command::Main(argc, argv, proflint::cli::AddCommands);
  if (status == static_cast<int>(proflint::cli::Exit::kFailed)) proflint::cli::WriteJsonFailure();
  return status;
}
