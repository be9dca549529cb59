# Writes the vendor's headers that only include one of ours, and adds them to ascendc_headers. Those of
# functions that ulplab lacks are here too, so that the error names the function.
set(ascendc_forwarding_folder ${PROJECT_BINARY_DIR}/generated/ascendc/sdk)

function(ulplab_write_header name text)
  file(CONFIGURE OUTPUT ${ascendc_forwarding_folder}/${name}.h CONTENT "@text@" @ONLY)
  set(ascendc_headers ${ascendc_headers} ${ascendc_forwarding_folder}/${name}.h PARENT_SCOPE)
endfunction()

# Each pattern takes each word in place of its %. A header of the host's gives a kernel only some names.
function(ulplab_forward)
  cmake_parse_arguments(arg "" "HOST;DEVICE" "PATTERNS;WORDS" ${ARGN})
  set(text "#include \"kernel_operator.h\"\n")
  if(arg_DEVICE)
    set(text "#include \"ulplab_device/${arg_DEVICE}.h\"\n")
  endif()
  if(arg_HOST)
    set(text "#ifdef __aicore__\n#include \"ulplab_device/host_names.h\"\n")
    string(APPEND text "#else\n#include \"ulplab_host/${arg_HOST}.h\"\n#endif\n")
  endif()
  foreach(pattern IN LISTS arg_PATTERNS)
    foreach(word IN LISTS arg_WORDS)
      string(REPLACE % ${word} name ${pattern})
      ulplab_write_header(${name} "${text}")
    endforeach()
  endforeach()
  set(ascendc_headers ${ascendc_headers} PARENT_SCOPE)
endfunction()

ulplab_forward(PATTERNS kernel_% WORDS
  event log macros pop_stack_buffer scalar struct_binary struct_data_copy struct_unary tensor_impl tpipe_impl utils)
ulplab_forward(PATTERNS kernel_% basic_api/kernel_% WORDS
  basic_intf common operator_intf tensor tpipe type vec_intf)
ulplab_forward(PATTERNS kernel_operator_%_intf kernel_operator_%_intf_impl basic_api/kernel_operator_%_intf WORDS
  block_sync common data_copy dump_tensor list_tensor scalar sys_var vec_binary vec_binary_scalar vec_brcb vec_cmpsel
  vec_duplicate vec_gather vec_reduce vec_ternary_scalar vec_unary vec_vconv)
set(ascendc_math acos acosh asin asinh atan atanh axpy ceil clamp cos cosh digamma erf erfc exp floor fmod frac lgamma
  log power round sign sin sinh tan tanh trunc xor)
set(ascendc_library activation/geglu activation/gelu activation/logsoftmax activation/reglu activation/sigmoid
  activation/silu activation/simplesoftmax activation/softmax activation/softmaxflashv2 activation/softmaxgrad
  activation/swiglu activation/swish filter/dropout index/arithprogression normalization/layernorm
  normalization/normalize normalization/rmsnorm normalization/welfordfinalize
  pad/broadcast reduce/mean reduce/reduce reduce/sum)
list(TRANSFORM ascendc_math PREPEND math/)
ulplab_forward(PATTERNS lib/% adv_api/% WORDS
  ${ascendc_math} ${ascendc_library} kernel_api matmul/matmul matmul_intf)
ulplab_forward(PATTERNS % WORDS
  cpu_debug_launch impl/dav_c220/kernel_operator_reg_others_impl lib/matrix/matmul/matmul tikicpulib
  utils/debug/asc_dump utils/debug/asc_printf)
ulplab_forward(DEVICE shared_utilities PATTERNS op_kernel/% op_common/op_kernel/% WORDS math_util platform_util)

ulplab_forward(HOST host PATTERNS exe_graph/runtime/% WORDS
  infer_datatype_context infer_shape_context infer_shape_range_context runtime_attrs shape storage_shape tensor
  tiling_context tiling_parse_context)
ulplab_forward(HOST host PATTERNS platform/% WORDS
  platform_ascendc platform_info platform_info_def platform_infos_def soc_spec)
ulplab_forward(HOST host PATTERNS register/% WORDS op_def op_def_registry op_impl_registry register tilingdata_base)
ulplab_forward(HOST host PATTERNS % WORDS
  graph/tensor graph/types graph/utils/type_utils tiling/platform/platform_ascendc)
ulplab_forward(HOST prototypes PATTERNS graph/% WORDS operator operator_reg)
ulplab_forward(HOST logging PATTERNS % WORDS
  err/ops_err error/ops_error log/log log/ops_log op_common/log/log toolchain/slog)
ulplab_forward(HOST utilities PATTERNS util/% op_common/op_host/util/% op_host/util/% WORDS
  math_util platform_util shape_util)
ulplab_forward(HOST utilities PATTERNS % op_host/% op_common/op_host/% WORDS
  error_util infershape_broadcast_util infershape_elewise_util)
ulplab_forward(HOST half PATTERNS util/% op_common/op_host/util/% WORDS fp16)
ulplab_forward(HOST utilities PATTERNS util/% op_common/op_host/util/% WORDS opbase_export)
ulplab_forward(HOST templates PATTERNS op_host/% op_common/op_host/% tiling_base/% WORDS
  math_tiling_templates_registry tiling_base tiling_base_class tiling_base_util tiling_templates_registry tiling_util)
ulplab_forward(HOST library_tiling PATTERNS % WORDS tiling/tiling_api tiling_api)
ulplab_forward(HOST library_tiling PATTERNS lib/%_tiling tiling/%_tiling adv_api/%_tiling WORDS
  ${ascendc_math} ${ascendc_library})

# The libraries have a logging macro for each thing that may be invalid, in several forms.
set(text "")
foreach(thing IN ITEMS ARGUMENT ATTR ATTR_SIZE CONFIG DTYPE FORMAT INPUT INPUT_DTYPE INPUT_FORMAT INPUT_SHAPE
    INPUT_SHAPESIZE LISTSIZE SHAPE SHAPEDIM SHAPESIZE STRIDE TENSORNUM VALUE)
  foreach(form IN ITEMS FOR_INVALID_% FOR_INVALID_%_WITH_REASON FOR_INVALID_%S_WITH_REASON WITH_INVALID_%)
    string(REPLACE % ${thing} name ${form})
    string(APPEND text "#define OP_LOGE_${name} ULPLAB_LOG_INVALID\n")
  endforeach()
endforeach()
ulplab_write_header(ulplab_host/invalid_names "${text}")
ulplab_write_header(tiling/template_argument "#include \"ascendc/host_api/tiling/template_argument.h\"\n")
