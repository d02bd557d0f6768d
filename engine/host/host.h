#pragma once

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "engine/host/outcome.h"
#include "engine/model/table.h"
#include "engine/rules/rule.h"
#include "engine/sql/database.h"
#include "proflint/plugin.h"

// The engine's side of the plugin ABI.
namespace proflint {

// A struct of the ABI as this release knows it, from a plugin that is older or newer.
template <typename T>
T ReadSized(const T& theirs) {
  T ours{};
  std::memcpy(&ours, &theirs, std::min(theirs.size, sizeof(T)));
  return ours;
}

// What the checkers on one rank share. Thread-safe.
class Workspace {
 public:
  explicit Workspace(const TableSource& tables) : tables_(tables) {}
  ~Workspace();

  const TableSource& tables() const { return tables_; }
  const Table* Keep(Table table);
  void* Shared(const char* key, void* (*create)(void*), void* argument, void (*destroy)(void*));

 private:
  struct Slot {
    std::mutex creating;
    void* object = nullptr;
    void (*destroy)(void*) = nullptr;
  };

  const TableSource& tables_;
  std::mutex mutex_;
  std::deque<Table> kept_;
  std::map<std::string, Slot> slots_;
  std::vector<Slot*> created_;
};

// `database` is over the workspace's tables, and this thread's own.
Outcome CallChecker(const proflint_checker& checker, const Rule& rule, Workspace& workspace,
                    Database& database);

}  // namespace proflint
