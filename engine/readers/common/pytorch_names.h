#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/model/profile.h"
#include "engine/names/matcher.h"

// What the names of PyTorch's operators and ranges mean, in its own traces or as NVTX ranges.
// These compare text, so call them once for each distinct name.
namespace proflint {

struct PyTorchName {
  Kind kind = Kind::kAnnotation;  // Or kOp; for profiles that do not tell the two apart.
  Role role = Role::kUnset;
  std::string_view phase;          // Of a server's step: "prefill" or "decode".
  std::string_view server;         // "vllm" or "sglang", if only that server writes this name.
  std::string_view collective;     // For Detail::kCollective.
  std::string_view function;       // For Detail::kFunction: the frame number of a compiled region.
  std::optional<int64_t> version;  // For Detail::kVersion.
};

// Role::kStep is `ProfilerStep#N`, or a server's step if `server` is set. The result borrows from
// `name`.
PyTorchName ClassifyPyTorchName(std::string_view name);

// What the names files say of a call that `framework`'s profiler recorded. `file` may be empty.
NameFacts FactsOfPythonCall(std::string_view file, std::string_view function,
                            std::string_view framework);

// The details that a name gives its events.
DetailsId InternDetails(const PyTorchName& name, Profile& profile);

// Sets Profile::server from a name or a file that gives it away; an empty `server` does nothing.
void NoteServer(std::string_view server, Profile& profile);

// `float32` for `float` or `Float`, `bfloat16` for `c10::BFloat16`, `scalar` for `Scalar`, and so
// on. An unknown name is returned as it is.
std::string_view NeutralTorchType(std::string_view name);

// Bytes in one element of a type as NeutralTorchType names it; 0 if unknown.
int TorchTypeBytes(std::string_view neutral);

// Whether a Python source file belongs to Python, a framework or a well-known library. PyTorch
// strips `site-packages/` from paths, so packages are known by name.
bool IsLibraryFile(std::string_view path);

}  // namespace proflint
