#pragma once

#include <array>
#include <span>

#include "engine/base/string_pool.h"
#include "proflint/vocabulary.hpp"

// The neutral words into which readers translate their formats. They are the SDK's.
namespace proflint {

using sdk::Category;
using sdk::Cause;
using sdk::IsDeviceWork;
using sdk::IsWork;
using sdk::Kind;
using sdk::NameOf;
using sdk::Role;

inline constexpr size_t kCauseCount = std::size(sdk::Words<Cause>::kAll);

// The names of all enumerators, by value, as the dictionary of a column.
template <typename Enum>
std::span<const PooledString> NamesOfAll() {
  static constexpr auto kNames = [] {
    const auto& words = sdk::Words<Enum>::kAll;
    std::array<PooledString, std::size(sdk::Words<Enum>::kAll)> names{};
    for (size_t at = 0; at < names.size(); ++at) names[at] = {words[at].data(), words[at].size()};
    return names;
  }();
  return kNames;
}

inline std::span<const PooledString> KindNames() { return NamesOfAll<Kind>(); }
inline std::span<const PooledString> RoleNames() { return NamesOfAll<Role>(); }
inline std::span<const PooledString> CategoryNames() { return NamesOfAll<Category>(); }
inline std::span<const PooledString> CauseNames() { return NamesOfAll<Cause>(); }

}  // namespace proflint
