#pragma once

#include <string>
#include <vector>

#include "cli/batch/receipt.hpp"
#include "io/ledger.hpp"

namespace ckn::cli {

/// Keeps a job's receipt a step ahead of the disk, so that wherever a kill falls, the next run
/// knows which files are the job's own.
class JobLedger final : public Ledger {
 public:
  JobLedger(std::string receipt_path, std::vector<std::string> command);

  /// Whether this very command made the files that are there now, from the inputs as they are now.
  [[nodiscard]] bool is_finished() const;
  [[nodiscard]] std::vector<std::string> outputs() const;

  /// Makes the renames that a killed attempt still owed; false if it owed none or cannot make all.
  bool complete_commit();
  /// Removes what an attempt left behind. Call it before and after each.
  void tidy();

  void reads(const std::string& input) override;
  bool may_replace(const std::string& path) override;
  void will_create(const std::string& partial) override;
  void will_commit(const Replacement& replacement,
                   const std::vector<std::string>& set_aside) override;

 private:
  std::string receipt_path_;
  Receipt saved_;
  Receipt attempt_;
};

}  // namespace ckn::cli
