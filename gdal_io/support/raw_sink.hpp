#pragma once

#include <memory>
#include <utility>

#include "gdal_io/support/raw.hpp"
#include "gdal_io/support/staged_file.hpp"

namespace ckn::gdal_io {

/// A file whose format has been laid out around a raw array.
class RawSink : public Sink {
 public:
  RawSink(Cpu& cpu, std::unique_ptr<StagedFile> file, const RawLayout& raw)
      : Sink(cpu, raw.layout), file_(std::move(file)), raw_(raw) {}

  void finish(Commit& commit) override { file_->finish(commit); }

 protected:
  [[nodiscard]] const StagedFile& file() const { return *file_; }

 private:
  void write_dense(const Box& box, const Array& from) override {
    write_raw(file_->bytes(), raw_, box, from.data);
  }

  std::unique_ptr<StagedFile> file_;
  RawLayout raw_;
};

}  // namespace ckn::gdal_io
