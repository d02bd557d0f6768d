#pragma once

#include <string_view>

namespace proflint {

// How reports speak of a format, a framework or a server.
struct Product {
  std::string_view key;  // As in the `profile` view.
  std::string_view name;
  std::string_view guide;  // The address of its own page on performance, if it has one.
};

// One that is not listed is named by its key, which is borrowed.
Product ProductOf(std::string_view key);

}  // namespace proflint
