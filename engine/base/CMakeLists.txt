proflint_library(base
  DEPS proflint::plugin absl::flat_hash_map absl::statusor absl::strings fmt::fmt Threads::Threads)
