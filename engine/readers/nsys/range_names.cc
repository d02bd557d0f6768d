#include "engine/readers/nsys/range_names.h"

#include <algorithm>
#include <charconv>

#include "engine/readers/common/pytorch_names.h"

namespace proflint::nsys {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// XLA writes `Name:#key=value,key=value#`.
std::string_view XlaField(std::string_view fields, std::string_view key) {
  for (size_t at = 0; (at = fields.find(key, at)) != kNowhere; ++at) {
    if (at > 0 && fields[at - 1] != ',') continue;
    const std::string_view rest = fields.substr(at + key.size());
    return rest.substr(0, rest.find_first_of(",#"));
  }
  return {};
}

// "loop_add_fusion.12" is a "loop_add_fusion".
std::string_view WithoutSerialNumber(std::string_view name) {
  const size_t dot = name.find_last_not_of("0123456789");
  return dot != kNowhere && dot > 0 && name[dot] == '.' ? name.substr(0, dot) : name;
}

Meaning InterpretXla(std::string_view name, std::string_view fields, Profile& profile) {
  StringPool& strings = profile.strings;
  if (const std::string_view op = XlaField(fields, "hlo_op="); name == "Thunk" && !op.empty()) {
    return {.name = strings.Intern(WithoutSerialNumber(op)),
            .kind = Kind::kOp,
            .scope = profile.scopes.InternPath(XlaField(fields, "name="), strings)};
  }
  // The rest are the compiler's stages, most of them on its own threads.
  Meaning meaning = {.name = strings.Intern(name), .role = Role::kWrapper};
  if (name != "XlaCompile" && name != "XlaModule") return meaning;
  meaning.role = name == "XlaCompile" ? Role::kCompile : Role::kCompiledCall;
  const std::string_view module =
      XlaField(fields, name == "XlaCompile" ? "module=" : "hlo_module=");
  meaning.details = profile.details.With(kNoDetails, Detail::kFunction, strings.Intern(module));
  if (module.starts_with("jit_") && profile.framework.empty()) profile.framework = "jax";
  return meaning;
}

}  // namespace

RangeText SplitRangeText(std::string_view text) {
  RangeText split = {text};
  for (size_t at = text.find(", "); at != kNowhere; at = text.find(", ", at + 2)) {
    const std::string_view rest = text.substr(at + 2);
    constexpr std::string_view kSequence = "seq = ", kSizes = "sizes = ";
    if (rest.starts_with(kSequence)) {
      std::from_chars(rest.data() + kSequence.size(), rest.data() + rest.size(), split.sequence);
      split.sequence = std::max(split.sequence, kNone);
    } else if (rest.starts_with(kSizes)) {
      split.sizes = rest.substr(kSizes.size(), rest.find(", input_op_ids") - kSizes.size());
    } else if (!rest.starts_with("op_id = ")) {
      continue;
    }
    split.name = split.name.substr(0, at);
    if (!split.sizes.empty()) break;
  }
  return split;
}

Meaning InterpretRange(std::string_view name, Profile& profile) {
  const size_t fields = name.find(":#");
  if (name.starts_with("Xla") || (fields != kNowhere && name.starts_with("Thunk"))) {
    return InterpretXla(name.substr(0, fields), fields == kNowhere ? "" : name.substr(fields + 2),
                        profile);
  }
  if (fields != kNowhere && name.ends_with('#')) name = name.substr(0, fields);

  const PyTorchName torch = ClassifyPyTorchName(name);
  if (StartsWithAny(name, {"aten::", "Optimizer."})) profile.framework = "pytorch";
  NoteServer(torch.server, profile);
  return {profile.strings.Intern(name.empty() ? "unnamed range" : name), torch.kind, torch.role,
          InternDetails(torch, profile)};
}

}  // namespace proflint::nsys
