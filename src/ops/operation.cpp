#include "ops/operation.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/fork_guard.hpp"
#include "core/text.hpp"
#include "ops/families.hpp"
#include "ops/reading.hpp"

namespace ckn {

const Operand* Operation::operand(std::string_view operand_name) const {
  const auto found = std::ranges::find(operands, operand_name, &Operand::name);
  return found == operands.end() ? nullptr : &*found;
}

const std::vector<Operation>& all_operations() {
  const ForkGuard guard;
  static const std::vector<Operation> operations = [] {
    std::vector<Operation> all;
    for (const auto family : operation_families) {
      for (Operation& operation : family()) {
        add_band_operands(operation);
        all.push_back(std::move(operation));
      }
    }
    return all;
  }();
  return operations;
}

const Operation& find_operation(std::string_view name) {
  const std::vector<Operation>& operations = all_operations();
  const auto found = std::ranges::find(operations, canonical_name(name), &Operation::name);
  if (found != operations.end()) return *found;

  std::vector<std::string> names;
  names.reserve(operations.size());
  for (const Operation& operation : operations) names.emplace_back(operation.name);
  fail(Status::bad_usage, "unknown operation '{}'; expected one of {}", name, joined(names, ", "));
}

}  // namespace ckn
