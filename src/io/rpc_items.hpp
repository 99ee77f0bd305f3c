#pragma once

#include <array>

namespace ckn {

/// A metadata item of GDAL's domain RPC.
struct RpcItem {
  const char* name;
  int count = 1;
};

/// In the order of an `Rpc`.
inline constexpr std::array<RpcItem, 14> rpc_items{{{"LINE_OFF"},
                                                    {"SAMP_OFF"},
                                                    {"LAT_OFF"},
                                                    {"LONG_OFF"},
                                                    {"HEIGHT_OFF"},
                                                    {"LINE_SCALE"},
                                                    {"SAMP_SCALE"},
                                                    {"LAT_SCALE"},
                                                    {"LONG_SCALE"},
                                                    {"HEIGHT_SCALE"},
                                                    {"LINE_NUM_COEFF", 20},
                                                    {"LINE_DEN_COEFF", 20},
                                                    {"SAMP_NUM_COEFF", 20},
                                                    {"SAMP_DEN_COEFF", 20}}};

}  // namespace ckn
