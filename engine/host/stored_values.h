#pragma once

#include "engine/model/finding.h"
#include "proto/snapshot.pb.h"

// The parts of a finding that a snapshot and a plugin's results both hold. What is restored may be
// damaged, so it is made valid.
namespace proflint {

stored::Severity Store(Severity severity);
void Store(const Row& row, stored::Row& to);
void Store(const Location& location, stored::Location& to);

Severity Restore(stored::Severity severity);
Row Restore(const stored::Row& from);
Location Restore(const stored::Location& from);

}  // namespace proflint
