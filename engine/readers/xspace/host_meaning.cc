#include <algorithm>
#include <charconv>
#include <string>

#include "engine/readers/common/device_names.h"
#include "engine/readers/common/pytorch_names.h"
#include "engine/readers/common/strings.h"
#include "engine/readers/common/tensorflow_names.h"
#include "engine/readers/xspace/meaning.h"
#include "engine/readers/xspace/names.h"

namespace proflint::xspace {
namespace {

// `train_step` for `__inference_train_step_190`.
std::string_view FunctionOfGraph(std::string_view graph) {
  constexpr std::string_view kPrefix = "__inference_";
  if (!graph.starts_with(kPrefix)) return graph;
  graph.remove_prefix(kPrefix.size());
  return graph.substr(0, graph.rfind('_'));
}

// `Root::Repeat::Map` for `Iterator::Root::Repeat[7]::Map`, whose number rises with each epoch.
std::string StagePath(std::string_view iterator) {
  std::string path;
  bool in_index = false;
  for (const char c : iterator.substr(iterator.find("::") + 2)) {
    in_index |= c == '[';
    if (!in_index) path += c;
    in_index &= c != ']';
  }
  return path;
}

// Each method returns whether the event is of its kind, and fills the meaning if so.
class HostClassifier {
 public:
  HostClassifier(const EventDescription& event, HloModules& modules, Profile& profile)
      : name_(event.name), stats_(event.stats), modules_(modules), profile_(profile) {}

  Meaning Classify() && {
    if (!(PythonCall() || RuntimeCall() || XlaOp() || TfFunction() || TfEager() || TfExecutor() ||
          TfData() || JaxCall() || PyTorchXla() || XlaRuntime() || TfOperator())) {
      meaning_.treatment = Treatment::kRange;
      meaning_.role = RoleOfUserRange(name_);
    }
    meaning_.name = profile_.strings.Intern(name_);
    meaning_.details = details_.Intern();
    meaning_.asynchronous = stats_.Int(Stat::kAsynchronous) == 1;
    return meaning_;
  }

 private:
  bool Is(Role role, Treatment treatment = Treatment::kKeep) {
    meaning_.role = role;
    meaning_.treatment = treatment;
    return true;
  }

  bool IsCall(Role role, std::string_view function, Framework framework) {
    meaning_.function = profile_.strings.Intern(function);
    meaning_.framework = framework;
    meaning_.repeats_as_step = role == Role::kCompiledCall;
    details_.Text(Detail::kFunction, function);
    return Is(role, Treatment::kCall);
  }

  // `$file.py:12 function`, or `$module function` for a built-in one.
  bool PythonCall() {
    if (!name_.starts_with('$')) return false;
    const size_t space = name_.rfind(' ');
    const std::string_view place = name_.substr(1, space - 1);
    const size_t colon = std::min(place.rfind(':'), place.size());
    const std::string_view file = place.substr(0, colon);
    name_.remove_prefix(space == std::string_view::npos ? 1 : space + 1);
    if (colon < place.size()) {
      int32_t line = 0;
      std::from_chars(place.begin() + colon + 1, place.end(), line);
      details_.Text(Detail::kFile, file);
      details_.Count(Detail::kLine, line);
    }
    details_.Int(Detail::kLibrary, IsFrameworkFile(file) ? 1 : 0);
    meaning_.kind = Kind::kPython;
    return Is(FactsOfPythonCall(file, name_, "xla").role);
  }

  bool RuntimeCall() {
    const bool enqueues = name_ == "DoEnqueueProgram";
    if (!stats_.Has(Stat::kCorrelation) && !enqueues) return false;
    meaning_.kind = Kind::kRuntime;
    if (enqueues) return Is(Role::kGraphLaunch);
    if (const Role role = RuntimeCallRole(name_); role != Role::kUnset) return Is(role);
    // TensorFlow names a call after the kernel or copy that it starts.
    if (stats_.Has(Stat::kKernelDetails)) return Is(Role::kLaunch);
    const bool copies =
        stats_.Has(Stat::kCopyDetails) || StartsWithAny(name_, {"Memcpy", "Memset"});
    return Is(copies ? Role::kCopyCall : Role::kUnset);
  }

  bool XlaOp() {
    if (IsOperatorEnd(name_)) return Is(Role::kUnset, Treatment::kOpEnd);
    if (IsPoolTask(name_)) return Is(Role::kUnset, Treatment::kPoolTask);
    if (!stats_.Has(Stat::kHloOp)) return false;
    name_ = HloStem(name_);
    const NameFacts facts = FactsOfHlo(name_);
    if (facts.Has("container")) return Is(Role::kUnset, Treatment::kDrop);
    meaning_.kind = Kind::kOp;
    DescribeXlaOp(stats_, modules_, profile_, meaning_, details_);
    details_.Text(Detail::kCollective, facts.collective);
    return Is(facts.role);
  }

  bool TfFunction() {
    if (name_ == "tf.function-graph_building") return Is(Role::kCompile, Treatment::kGraphBuilding);
    if (!stats_.Has(Stat::kFunctionCall)) return false;
    IsCall(Role::kCompiledCall, name_, Framework::kTensorFlow);
    meaning_.traces =
        static_cast<int32_t>(std::clamp<int64_t>(stats_.Int(Stat::kTracingCount), 0, 1 << 30));
    // With run_functions_eagerly, the function is only a name around eager calls.
    return stats_.Text(Stat::kFunctionCall) != "eager" || Is(Role::kUnset);
  }

  bool TfEager() {
    constexpr std::string_view kOldPrefix = "EagerExecute: ";
    if (name_ == "EagerKernelExecute") return Is(Role::kWrapper, Treatment::kEagerKernel);
    if (name_ != "EagerExecute" && !name_.starts_with(kOldPrefix)) return false;
    const std::string_view op = name_.starts_with(kOldPrefix) ? name_.substr(kOldPrefix.size())
                                                              : stats_.Text(Stat::kEagerOp);
    if (stats_.Int(Stat::kIsFunction) == 1 || op.starts_with("__")) {
      return IsCall(Role::kCompiledCall, FunctionOfGraph(op), Framework::kTensorFlow);
    }
    // Called eagerly, a print or a Python function interrupts nothing.
    if (RoleOfTfOp(op) != Role::kCallback) meaning_.operator_role = RoleOfTfOp(op);
    return IsCall(Role::kEagerDispatch, op, Framework::kTensorFlow);
  }

  bool TfExecutor() {
    if (name_ == "ExecutorState::Process") {
      meaning_.id_use = IdUse::kConsumes;
      return Is(Role::kUnset, Treatment::kDrop);
    }
    if (!EqualsAny(name_, {"FunctionRun", "SessionRun", "RunGraph"})) return false;
    meaning_.id_use = IdUse::kProduces;
    return IsCall(Role::kCompiledCall, name_, Framework::kTensorFlow);
  }

  bool TfData() {
    if (name_.starts_with("IteratorGetNext") && name_.ends_with("::DoCompute")) {
      meaning_.id_use = IdUse::kConsumes;
      return Is(Role::kInput);
    }
    if (name_.starts_with("InstantiatedCapturedFunction::")) {
      meaning_.id_use = IdUse::kProduces;
      return Is(Role::kInputStage);
    }
    if (name_.starts_with("Iterator::")) {
      details_.Text(Detail::kFunction, StagePath(name_));
      details_.Count(Detail::kThreads, stats_.Int(Stat::kParallelism));
      if (stats_.Text(Stat::kName).starts_with("inject/")) details_.Text(Detail::kNote, "injected");
      return Is(Role::kInputStage);
    }
    const bool hands_over = (name_.ends_with("Produce") || name_.ends_with("Consume")) &&
                            StartsWithAny(name_, {"Prefetch", "Parallel", "MapAndBatch", "Legacy"});
    return hands_over && Is(Role::kInputStage);
  }

  bool JaxCall() {
    constexpr std::string_view kPrefix = "PjitFunction(";
    if (name_ == "JaxPmapFunction::Call")
      return IsCall(Role::kCompiledCall, "pmap", Framework::kJax);
    if (!name_.starts_with(kPrefix) || !name_.ends_with(')')) return false;
    std::string_view function = name_.substr(kPrefix.size(), name_.size() - kPrefix.size() - 1);
    // Some versions write `jit(f)`.
    if (function.starts_with("jit(") && function.ends_with(')')) {
      function = function.substr(4, function.size() - 5);
    }
    return IsCall(modules_.RunsEagerly(function) ? Role::kEagerDispatch : Role::kCompiledCall,
                  function, Framework::kJax);
  }

  bool PyTorchXla() {
    if (name_ == "SyncTensorsGraph") return IsCall(Role::kCompiledCall, name_, Framework::kPyTorch);
    if (StartsWithAny(
            name_, {"PjRtComputationClient::", "IfrtComputationClient::", "XLAGraphExecutor::"})) {
      meaning_.framework = Framework::kPyTorch;
    }
    return false;
  }

  bool XlaRuntime() {
    // With no accelerator, the copy of a NumPy array is the host's own work.
    if (profile_.devices.empty() && (name_ == "H2D Dispatch" || name_ == "D2H Dispatch")) {
      meaning_.kind = Kind::kOp;
      return true;
    }
    const NameFacts facts = BuiltInNames().Of(Kind::kAnnotation, name_, "xla");
    if (facts.role == Role::kWrapper) return Is(facts.role, Treatment::kRange);
    if (facts.role != Role::kCompile && facts.role != Role::kSync) return false;
    return Is(facts.role, facts.Has("compiling") ? Treatment::kCompiling : Treatment::kKeep);
  }

  bool TfOperator() {
    const std::optional<TfOp> op = ParseTfOp(name_);
    if (!op) return false;
    if (IsTensorFlowContainer(op->type)) {
      const bool named = op->type.starts_with("__");
      return IsCall(Role::kWrapper, named ? FunctionOfGraph(op->type) : op->node,
                    Framework::kTensorFlow);
    }
    name_ = op->type;
    meaning_.kind = Kind::kOp;
    meaning_.framework = Framework::kTensorFlow;
    if (op->node != op->type)
      meaning_.scope = profile_.scopes.InternPath(op->node, profile_.strings);
    details_.Inputs(TensorList::Parse(stats_.Text(Stat::kShape)));
    details_.Count(Detail::kEager, stats_.Int(Stat::kIsEager));
    const Role role = RoleOfTfOp(op->type);
    const bool backward = IsTensorFlowGradient(op->node);
    return Is(role == Role::kUnset && backward ? Role::kBackward : role);
  }

  std::string_view name_;
  const Stats& stats_;
  HloModules& modules_;
  Profile& profile_;
  DetailList details_{profile_};
  Meaning meaning_;
};

}  // namespace

Meaning MeaningOnHost(const EventDescription& event, HloModules& modules, Profile& profile) {
  return HostClassifier(event, modules, profile).Classify();
}

}  // namespace proflint::xspace
