// Tiling templates: classes that each tile some shapes, and are tried in the order of their priorities.
#pragma once

#include "ulplab_host/utilities.h"

namespace Ops::Base {

struct AiCoreParams {
  uint64_t ubSize = 0, blockDim = 0, numBlocks = 0, aicNum = 0;
  uint64_t l1Size = 0, l0aSize = 0, l0bSize = 0, l0cSize = 0;
};

class TilingBaseClass {
 public:
  explicit TilingBaseClass(gert::TilingContext* context) : context_(context) {}
  virtual ~TilingBaseClass() = default;
  virtual void Reset(gert::TilingContext* context) { context_ = context; }

  // GRAPH_PARAM_INVALID asks for the next template.
  ge::graphStatus DoTiling() {
    using Self = TilingBaseClass;
    for (const auto step :
         {&Self::GetShapeAttrsInfo, &Self::GetPlatformInfo, &Self::ulplab_accept, &Self::DoOpTiling,
          &Self::DoLibApiTiling, &Self::GetWorkspaceSize, &Self::PostTiling}) {
      if (const ge::graphStatus status = (this->*step)(); status != ge::GRAPH_SUCCESS) return status;
    }
    return context_->SetTilingKey(GetTilingKey());
  }

 protected:
  virtual ge::graphStatus GetShapeAttrsInfo() = 0;
  virtual ge::graphStatus GetPlatformInfo() = 0;
  virtual bool IsCapable() = 0;
  virtual ge::graphStatus DoOpTiling() = 0;
  virtual ge::graphStatus DoLibApiTiling() = 0;
  virtual ge::graphStatus GetWorkspaceSize() = 0;
  virtual ge::graphStatus PostTiling() = 0;
  virtual uint64_t GetTilingKey() const = 0;
  virtual void DumpTilingInfo() {}

  static uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubes, uint32_t vectors) {
    return platform_ascendc::PlatformAscendC(nullptr).CalcTschBlockDim(slices, cubes, vectors);
  }

  gert::TilingContext* context_;
  std::unique_ptr<platform_ascendc::PlatformAscendC> ascendcPlatform_;
  uint32_t blockDim_ = 0;
  uint32_t numBlocks_ = 0;
  uint64_t workspaceSize_ = 0;
  uint64_t tilingKey_ = 0;
  AiCoreParams aicoreParams_;

 private:
  ge::graphStatus ulplab_accept() { return IsCapable() ? ge::GRAPH_SUCCESS : ge::GRAPH_PARAM_INVALID; }
};

// It holds only the templates of the operator that ulplab asked for.
class TilingRegistry {
 public:
  static TilingRegistry& GetInstance() {
    static TilingRegistry registry;
    return registry;
  }

  // A chip is named by its SocVersion or its NpuArch, and none stands for all.
  template <class Template>
  bool ulplab_add(std::string name, int32_t priority, std::vector<int32_t> chips = {}) {
    name.erase(std::remove(name.begin(), name.end(), '"'), name.end());
    if (ulplab_host::is_wanted(name.c_str()))
      all_.insert({priority, {chips, [](gert::TilingContext* context) {
                                return (new Template(context))->DoTiling();
                              }}});
    return true;
  }

  ge::graphStatus DoTilingImpl(gert::TilingContext* context, const std::vector<int32_t>& priorities,
                               int32_t = 0) {
    for (const int32_t priority : priorities) {
      for (const auto& [own, entry] : all_) {
        if (own != priority || !entry.fits_chip()) continue;
        if (const ge::graphStatus status = entry.tile(context); status != ge::GRAPH_PARAM_INVALID)
          return status;
      }
    }
    ulplab_host::tell("note", "none of its tiling templates takes these shapes on this chip");
    return ge::GRAPH_FAILED;
  }

  ge::graphStatus DoTilingImpl(gert::TilingContext* context) {
    std::vector<int32_t> priorities;
    for (auto at = all_.begin(); at != all_.end(); at = all_.upper_bound(at->first))
      priorities.push_back(at->first);
    return DoTilingImpl(context, priorities);
  }

 private:
  struct Entry {
    std::vector<int32_t> chips;
    ulplab_host::TilingFunction tile;

    bool fits_chip() const {
      return chips.empty() || std::any_of(chips.begin(), chips.end(), [](int32_t one) {
               return one == int32_t(ulplab_host::chip.version) ||
                      one == int32_t(ulplab_host::chip.architecture);
             });
    }
  };

  std::multimap<int32_t, Entry> all_;
};

}  // namespace Ops::Base

#define ULPLAB_LIBRARY(Name)                       \
  namespace Ops::Name {                            \
  using Base::AiCoreParams;                        \
  using Base::TilingBaseClass;                     \
  using Base::TilingRegistry;                      \
  using TilingRegistryNew = Base::TilingRegistry;  \
  using TilingRegistryArch = Base::TilingRegistry; \
  }
ULPLAB_LIBRARY(Math::OpTiling)
ULPLAB_LIBRARY(NN::Optiling)
ULPLAB_LIBRARY(Cv::OpTiling)
ULPLAB_LIBRARY(Transformer::OpTiling)
#undef ULPLAB_LIBRARY

#define ULPLAB_JOINED(first, second) first##second
#define ULPLAB_NUMBERED(name, number) ULPLAB_JOINED(name, number)
#define ULPLAB_REGISTER_TEMPLATE(name, Template, ...)                \
  static const bool ULPLAB_NUMBERED(ulplab_template_, __COUNTER__) = \
      ::Ops::Base::TilingRegistry::GetInstance().ulplab_add<Template>(name, __VA_ARGS__)

#define REGISTER_TILING_TEMPLATE ULPLAB_REGISTER_TEMPLATE
#define REGISTER_OPS_TILING_TEMPLATE(name, Template, priority) \
  ULPLAB_REGISTER_TEMPLATE(#name, Template, priority)
#define REGISTER_TILING_TEMPLATE_WITH_SOCVERSION(name, Template, chips, priority) \
  ULPLAB_REGISTER_TEMPLATE(#name, Template, priority, std::vector<int32_t>{chips})
#define REGISTER_TILING_TEMPLATE_NEW REGISTER_TILING_TEMPLATE_WITH_SOCVERSION
#define REGISTER_TILING_TEMPLATE_WITH_ARCH REGISTER_TILING_TEMPLATE_WITH_SOCVERSION
