#include "engine/readers/common/pytorch_names.h"

#include <fmt/core.h>

#include <array>
#include <vector>

#include "engine/readers/common/strings.h"

namespace proflint {
namespace {

// `Torch-Compiled Region: 3/1` is the second compilation of frame 3.
void ReadCompileId(std::string_view name, PyTorchName& meaning) {
  const size_t start = name.find(": "), slash = name.rfind('/');
  if (start == std::string_view::npos || slash == std::string_view::npos || slash < start) return;
  meaning.function = name.substr(start + 2, slash - start - 2);
  const std::string_view rest = name.substr(slash + 1);
  meaning.version = ParseInt32(rest.substr(0, rest.find('_')));
}

struct TorchType {
  std::string_view neutral;
  int bytes;
  std::array<std::string_view, 5> spellings;
};

// Operators give C++ names, which differ by compiler; collectives give those of c10::ScalarType.
constexpr auto kTypes = std::to_array<TorchType>({
    {"float32", 4, {"float", "Float"}},
    {"scalar", 0, {"Scalar"}},
    {"scalar_list", 0, {"ScalarList"}},
    {"tensor_list", 0, {"TensorList"}},
    {"list", 0, {"GenericList"}},
    {"bfloat16", 2, {"c10::BFloat16", "struct c10::BFloat16", "BFloat16"}},
    {"float16", 2, {"c10::Half", "struct c10::Half", "Half"}},
    {"float64", 8, {"double", "Double"}},
    {"int64", 8, {"long int", "long", "long long", "__int64", "Long"}},
    {"int32", 4, {"int", "Int"}},
    {"int16", 2, {"short int", "short", "Short"}},
    {"int8", 1, {"signed char", "Char", "c10::qint8"}},
    {"uint8", 1, {"unsigned char", "Byte", "c10::quint8"}},
    {"bool", 1, {"bool", "Bool"}},
    {"complex64", 8, {"c10::complex<float>", "ComplexFloat"}},
    {"complex128", 16, {"c10::complex<double>", "ComplexDouble"}},
    {"float8", 1, {}},
});

}  // namespace

PyTorchName ClassifyPyTorchName(std::string_view name) {
  const NameFacts facts = BuiltInNames().Of(Kind::kAnnotation, name, "pytorch");
  PyTorchName meaning = {facts.kind, facts.role, facts.phase, facts.server};
  if (facts.role == Role::kCompiledCall) ReadCompileId(name, meaning);
  if (facts.role == Role::kCollective || facts.role == Role::kCollectiveCall) {
    meaning.collective = facts.collective;
  }
  return meaning;
}

NameFacts FactsOfPythonCall(std::string_view file, std::string_view function,
                            std::string_view framework) {
  std::string name =
      file.empty() ? std::string(function) : fmt::format("{}(0): {}", file, function);
  std::ranges::replace(name, '\\', '/');
  NameFacts facts = BuiltInNames().Of(Kind::kPython, name, framework);
  // A function such as save_checkpoint may write with pickle or NumPy.
  if (BuiltInNames().Of(Kind::kAnnotation, function).role == Role::kCheckpoint) {
    facts.role = Role::kCheckpoint;
  }
  return facts;
}

DetailsId InternDetails(const PyTorchName& name, Profile& profile) {
  std::vector<DetailEntry> details;
  const auto add_text = [&](Detail key, std::string_view text) {
    if (!text.empty()) details.push_back({key, profile.strings.Intern(text)});
  };
  add_text(Detail::kCollective, name.collective);
  add_text(Detail::kFunction, name.function);
  if (name.version) details.push_back({Detail::kVersion, *name.version});
  return profile.details.Intern(details);
}

// SGLang borrows code from vLLM, and not the other way round.
void NoteServer(std::string_view server, Profile& profile) {
  if (!server.empty() && profile.server != "sglang") profile.server = server;
}

std::string_view NeutralTorchType(std::string_view name) {
  if (name.empty()) return name;
  for (const TorchType& type : kTypes) {
    for (const std::string_view spelling : type.spellings) {
      if (name == spelling) return type.neutral;
    }
  }
  return Contains(name, "Float8") ? "float8" : name;
}

int TorchTypeBytes(std::string_view neutral) {
  for (const TorchType& type : kTypes) {
    if (neutral == type.neutral) return type.bytes;
  }
  return 0;
}

}  // namespace proflint
