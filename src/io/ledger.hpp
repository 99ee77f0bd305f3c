#pragma once

#include <cubekiln/cubekiln.h>

#include <string>
#include <vector>

#include "io/commit.hpp"

namespace ckn {

/// Hears of each step that a job takes on the disk before the step is taken, so that the program
/// can pick up after a kill at any moment. Whatever it throws fails the job.
class Ledger {
 public:
  Ledger() = default;
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  virtual ~Ledger() = default;

  virtual void reads(const std::string& input) = 0;
  /// Whether an output may take this file's place without the option `overwrite`.
  virtual bool may_replace(const std::string& path) = 0;
  virtual void will_create(const std::string& partial) = 0;
  /// Every output is finished, and none has been renamed. Old files will pass through `set_aside`.
  virtual void will_commit(const Replacement& replacement,
                           const std::vector<std::string>& set_aside) = 0;
};

}  // namespace ckn

/// For the program alone, which must be of the library's `version`; it is not in the header.
extern "C" CKN_API ckn_status ckn_program_set_ledger(ckn_context* context, ckn::Ledger* ledger,
                                                     const char* version);
