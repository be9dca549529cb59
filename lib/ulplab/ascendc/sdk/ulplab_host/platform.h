// What a tiling function can ask about the chip.
#pragma once

#include "ulplab_host/types.h"

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };

enum class SocVersion {
  ASCEND910,
  ASCEND910B,
  ASCEND310P,
  ASCEND310B,
  ASCEND950,
  ASCEND910_95 = ASCEND950,
  ASCEND910_55,
  ASCEND910_93,
  ASCEND310,
  ASCEND610,
  KIRINX90,
  KIRIN9030,
  RESERVED_VERSION = 99999
};

}  // namespace platform_ascendc

enum class NpuArch : uint32_t {
  DAV_1001 = 1001,
  DAV_2002 = 2002,
  DAV_2201 = 2201,
  DAV_3002 = 3002,
  DAV_3003 = 3003,
  DAV_3113 = 3113,
  DAV_3510 = 3510,
  DAV_5102 = 5102,
  DAV_RESV = 0xffff
};

namespace ulplab_host {

struct Chip {
  platform_ascendc::SocVersion version;
  NpuArch architecture;
  uint32_t vector_cores;
  uint32_t cube_cores;
  uint64_t buffer_bytes;
  uint64_t matrix_bytes[4];  // in the order of CoreMemType
};

inline Chip chip;

}  // namespace ulplab_host

namespace fe {

using LocalMemType = platform_ascendc::CoreMemType;

class PlatFormInfos {
 public:
  uint32_t GetCoreNum() const { return ulplab_host::chip.vector_cores; }
  uint32_t GetCoreNumByType(const std::string& type) const {
    return type == "AiCore" ? ulplab_host::chip.cube_cores : GetCoreNum();
  }
  void GetLocalMemSize(LocalMemType memory, uint64_t& bytes) const {
    bytes = memory == LocalMemType::UB   ? ulplab_host::chip.buffer_bytes
            : memory <= LocalMemType::L1 ? ulplab_host::chip.matrix_bytes[int(memory)]
                                         : 0;
    if (bytes == 0)
      ulplab_host::tell("note", "it asked for the size of a memory that the target lacks, and got 0");
  }
};

}  // namespace fe

namespace platform_ascendc {

class PlatformAscendC {
 public:
  explicit PlatformAscendC(const fe::PlatFormInfos*) {}

  uint32_t GetCoreNum() const { return ulplab_host::chip.vector_cores; }
  uint32_t GetCoreNumAiv() const { return ulplab_host::chip.vector_cores; }
  uint32_t GetCoreNumAic() const { return ulplab_host::chip.cube_cores; }
  uint32_t GetCoreNumVector() const { return 0; }
  uint32_t GetVecRegLen() const { return 256; }
  SocVersion GetSocVersion() const { return ulplab_host::chip.version; }
  NpuArch GetCurNpuArch() const { return ulplab_host::chip.architecture; }
  uint32_t GetLibApiWorkSpaceSize() const { return 16 << 20; }
  void GetCoreMemSize(CoreMemType memory, uint64_t& bytes) const {
    fe::PlatFormInfos().GetLocalMemSize(memory, bytes);
  }
  // Where a cube core has several vector cores, one block runs that many slices.
  uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubes, uint32_t vectors) const {
    if (cubes == 0 || vectors < cubes) return slices;
    return (slices + vectors / cubes - 1) / (vectors / cubes);
  }
};

struct PlatformAscendCManager {
  static PlatformAscendC* GetInstance(const char* = nullptr) {
    static PlatformAscendC platform(nullptr);
    return &platform;
  }
};

}  // namespace platform_ascendc
