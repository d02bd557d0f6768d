#pragma once

#include "engine/model/profile.h"
#include "engine/model/table.h"

namespace proflint {

// Adds `user_file`, `user_line` and `user_function` to the table of the profile's events.
void AddUserCodeColumns(const Profile& profile, Table& table);

}  // namespace proflint
