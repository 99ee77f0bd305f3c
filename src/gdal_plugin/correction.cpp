#include "gdal_plugin/correction.hpp"

#include <cpl_string.h>

#include <set>

#include "gdal_plugin/errors.hpp"
#include "gdal_plugin/options.hpp"

namespace ckn::gdal_plugin {

Correction::Correction(const Connection& connection)
    : name_(connection.text()), output_(option_named(output_option).default_value) {
  CPLStringList options;
  for (const auto& [name, value] : connection.options) {
    if (name == output_option) {
      output_ = value;
    } else {
      options.AddNameValue(name.c_str(), value.c_str());
    }
  }
  const auto keep = [](const char* message, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(message);
  };
  cubekiln::check(ckn_context_set_warning(context_.get(), keep, &warnings_));

  const ckn_argument radiance{.name = "radiance", .path = connection.radiance.c_str()};
  call([&] {
    ckn_job* job = nullptr;
    const ckn_status status =
        ckn_job_open(context_.get(), "correct", &radiance, 1, options.List(), &job);
    job_.reset(job);
    return status;
  });
}

CPLJSONObject Correction::info() {
  const char* json = nullptr;
  call([&] { return ckn_job_info(job_.get(), output_.c_str(), &json); });
  CPLJSONDocument document;
  document.LoadMemory(json);
  return document.GetRoot();
}

void Correction::read(int first_line, const ckn_array& lines) {
  call([&] { return ckn_job_read(job_.get(), output_.c_str(), 0, first_line, 0, &lines); });
}

void Correction::call(const std::function<ckn_status()>& function) {
  // An input may be another of our datasets, and through a VRT even this one.
  thread_local std::set<std::string> busy;
  if (!busy.insert(name_).second) throw std::runtime_error(name_ + " is among its own inputs");
  const ckn_status status = function();
  busy.erase(name_);
  for (const std::string& message : std::exchange(warnings_, {})) warn(message);
  cubekiln::check(status);
}

}  // namespace ckn::gdal_plugin
