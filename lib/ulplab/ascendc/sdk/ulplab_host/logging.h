// The logging and checking macros of the vendor's operator libraries. Errors are kept to explain a failure.
#pragma once

#include "ulplab_host/host.h"
#include "ulplab_host/invalid_names.h"

namespace ulplab_host {

template <class... Arguments>
void log_error(const char* file, int line, const std::string& format, Arguments... arguments) {
  char text[512];
  std::snprintf(text, sizeof(text), format.c_str(), arguments...);
  tell("error", file, std::to_string(line), text);
}

}  // namespace ulplab_host

#define OP_LOGD(...) ((void)0)
#define OP_LOGI OP_LOGD
#define OP_LOGW OP_LOGD
#define OP_EVENT OP_LOGD
#define OP_LOGE(where, ...) ::ulplab_host::log_error(__FILE__, __LINE__, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define OPS_LOG_D OP_LOGD
#define OPS_LOG_I OP_LOGD
#define OPS_LOG_W OP_LOGD
#define OPS_LOG_E OP_LOGE
#define OPS_REPORT_VECTOR_INNER_ERR OP_LOGE
#define OPS_REPORT_CUBE_INNER_ERR OP_LOGE
#define CUBE_INNER_ERR_REPORT OP_LOGE
#define VECTOR_INNER_ERR_REPORT_TILIING OP_LOGE
#define OP_LOGW_IF OP_LOGD

// The newer macros take the parts of a message and no format. The build lists their names.
#define ULPLAB_LOG_INVALID(where, what, ...) OP_LOGE(where, "%s is not valid", std::string(what).c_str())

// No do-while: the semicolon after these is often left out, and the action may be a break.
#define OP_CHECK_IF(condition, log, action) \
  if (condition) {                          \
    log;                                    \
    action;                                 \
  }
#define OP_TILING_CHECK OP_CHECK_IF
#define OPS_CHECK OP_CHECK_IF
#define OPS_ERR_IF OP_CHECK_IF
#define OP_LOGE_IF(condition, result, where, ...) \
  OP_CHECK_IF(condition, OP_LOGE(where, __VA_ARGS__), return result)
#define OPS_LOG_E_IF(condition, where, action, ...) \
  OP_CHECK_IF(condition, OP_LOGE(where, __VA_ARGS__), action)
#define OPS_LOG_E_IF_NULL(where, pointer, action) \
  OPS_LOG_E_IF((pointer) == nullptr, where, action, "%s is null", #pointer)
#define OP_CHECK_NULL_WITH_CONTEXT(where, pointer) OPS_LOG_E_IF_NULL(where, pointer, return ge::GRAPH_FAILED)
#define OPS_CHECK_NULL_WITH_CONTEXT OP_CHECK_NULL_WITH_CONTEXT
#define OPS_CHECK_NULL_WITH_CONTEXT_RET(where, pointer, result) \
  OPS_LOG_E_IF_NULL(where, pointer, return result)

// The system log, which is off.
enum { DLOG_DEBUG, DLOG_INFO, DLOG_WARN, DLOG_ERROR };
#define CheckLogLevel(...) 0
#define AlogCheckDebugLevel CheckLogLevel
#define dlog_debug OP_LOGD
#define dlog_info OP_LOGD
#define dlog_warn OP_LOGD
#define dlog_error OP_LOGE

namespace Ops::Base {

inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }
inline std::string ToString(const gert::Shape& shape) {
  std::string text;
  for (size_t i = 0; i < shape.GetDimNum(); ++i) text += (i == 0 ? "" : ", ") + std::to_string(shape[i]);
  return "[" + text + "]";
}

}  // namespace Ops::Base
