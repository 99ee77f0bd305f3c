#pragma once

#include <cpl_error.h>

#include <cubekiln/cubekiln.hpp>
#include <new>

namespace ckn::gdal_plugin {

/// Runs what GDAL has called. No exception escapes: it becomes a GDAL error.
template <class Body>
CPLErr reporting_errors(CPLErrorNum usual, Body&& body) noexcept {
  try {
    body();
    return CE_None;
  } catch (const cubekiln::Error& error) {
    CPLErrorNum number = usual;
    if (error.status() == CKN_BAD_USAGE) number = CPLE_IllegalArg;
    if (error.status() == CKN_CANCELLED) number = CPLE_UserInterrupt;
    if (error.status() == CKN_OUT_OF_MEMORY) number = CPLE_OutOfMemory;
    CPLError(CE_Failure, number, "cubekiln: %s", error.what());
  } catch (const std::bad_alloc&) {
    CPLError(CE_Failure, CPLE_OutOfMemory, "cubekiln: out of memory");
  } catch (const std::exception& error) {
    CPLError(CE_Failure, usual, "cubekiln: %s", error.what());
  }
  return CE_Failure;
}

inline void warn(const std::string& message) {
  CPLError(CE_Warning, CPLE_AppDefined, "cubekiln: %s", message.c_str());
}

}  // namespace ckn::gdal_plugin
