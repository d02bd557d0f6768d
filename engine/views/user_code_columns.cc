#include "engine/views/user_code_columns.h"

#include <memory>
#include <vector>

#include "proflint/impl/frames.hpp"

namespace proflint {
namespace {

// For each event, what `cell_of` gives of the innermost frame of the user's own code, or `null`.
template <typename T>
std::vector<T> OfUserFrames(const Profile& profile, T null, auto cell_of) {
  std::vector<T> by_frame(profile.frames.size(), null);
  for (TreeId id = 0; id < profile.frames.size(); ++id) {
    const NameTree::Node& frame = profile.frames[id];
    if (!frame.library && frame.file != kNoString) {
      by_frame[id] = cell_of(frame);
    } else if (frame.parent != kNoParent) {
      by_frame[id] = by_frame[frame.parent];
    }
  }
  std::vector<T> cells;
  cells.reserve(profile.events.size());
  for (const TreeId frame : profile.events.frame) {
    cells.push_back(frame == kNone ? null : by_frame[frame]);
  }
  return cells;
}

Column UserFiles(const Profile& profile) {
  const auto file = [](const NameTree::Node& frame) { return frame.file; };
  return Column::OwnedTexts(OfUserFrames(profile, kNoString, file), profile.strings);
}

Column UserLines(const Profile& profile) {
  const auto line = [](const NameTree::Node& frame) { return frame.line > 0 ? frame.line : kNone; };
  return Column::OwnedIds(OfUserFrames(profile, kNone, line));
}

Column UserFunctions(const Profile& profile) {
  struct Functions {
    StringPool names;
    std::vector<StringId> cells;
  };
  const auto functions = std::make_shared<Functions>();
  functions->cells = OfUserFrames(profile, kNoString, [&](const NameTree::Node& frame) {
    return functions->names.Intern(
        sdk::impl::FunctionOfFrame(profile.strings[frame.name], profile.strings[frame.file]));
  });
  return Column::Texts(functions->cells, functions->names).Keeping(functions);
}

}  // namespace

void AddUserCodeColumns(const Profile& profile, Table& table) {
  using enum ColumnType;
  table.AddLazy({"user_file", kText,
                 "File of the innermost frame of your own code that led to it, past any library."},
                [&profile] { return UserFiles(profile); });
  table.AddLazy({"user_line", kId, "Line of that frame, as in `code`."},
                [&profile] { return UserLines(profile); });
  table.AddLazy({"user_function", kText, "Function of that frame."},
                [&profile] { return UserFunctions(profile); });
}

}  // namespace proflint
