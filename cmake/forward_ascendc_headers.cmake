# Writes the vendor's headers that only include one of ours, and adds them to ascendc_headers. Those of
# functions that ulplab lacks are here too, so that the error names the function.
set(ascendc_forwarding_folder ${PROJECT_BINARY_DIR}/generated/ascendc/sdk)

# Each pattern takes each word in place of its %. A header of the host's gives a kernel only some names.
function(ulplab_forward)
  cmake_parse_arguments(arg "" HOST "PATTERNS;WORDS" ${ARGN})
  set(text "#include \"kernel_operator.h\"\n")
  if(arg_HOST)
    set(text "#ifdef __aicore__\n#include \"ulplab_device/host_names.h\"\n")
    string(APPEND text "#else\n#include \"ulplab_host/${arg_HOST}.h\"\n#endif\n")
  endif()
  foreach(pattern IN LISTS arg_PATTERNS)
    foreach(word IN LISTS arg_WORDS)
      string(REPLACE % ${word} name ${pattern})
      file(CONFIGURE OUTPUT ${ascendc_forwarding_folder}/${name}.h CONTENT "@text@" @ONLY)
      list(APPEND ascendc_headers ${ascendc_forwarding_folder}/${name}.h)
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
ulplab_forward(PATTERNS lib/math/% adv_api/math/% WORDS
  acos acosh asin asinh atan atanh ceil clamp cos cosh erf erfc exp floor fmod frac log power round sign sin sinh tan
  tanh trunc xor)
ulplab_forward(PATTERNS lib/% adv_api/% WORDS
  activation/gelu activation/sigmoid activation/silu activation/softmax activation/swish index/arithprogression
  kernel_api matmul/matmul matmul_intf normalization/layernorm pad/broadcast reduce/reduce reduce/sum)
ulplab_forward(PATTERNS % WORDS
  impl/dav_c220/kernel_operator_reg_others_impl lib/matrix/matmul/matmul tikicpulib)

ulplab_forward(HOST host PATTERNS exe_graph/runtime/% WORDS
  infer_datatype_context infer_shape_context runtime_attrs shape storage_shape tiling_context tiling_parse_context)
ulplab_forward(HOST host PATTERNS platform/% WORDS
  platform_ascendc platform_info platform_info_def platform_infos_def soc_spec)
ulplab_forward(HOST host PATTERNS register/% WORDS op_def op_def_registry op_impl_registry register tilingdata_base)
ulplab_forward(HOST host PATTERNS % WORDS
  graph/tensor graph/types graph/utils/type_utils tiling/platform/platform_ascendc)
ulplab_forward(HOST logging PATTERNS % WORDS err/ops_err error/ops_error log/log log/ops_log op_common/log/log)
ulplab_forward(HOST utilities PATTERNS util/% op_common/op_host/util/% WORDS math_util platform_util shape_util)
ulplab_forward(HOST utilities PATTERNS op_host/% tiling_base/% WORDS tiling_templates_registry tiling_util)
ulplab_forward(HOST scratch PATTERNS % WORDS tiling/tiling_api tiling_api)
ulplab_forward(HOST scratch PATTERNS lib/%_tiling WORDS activation/sigmoid math/cosh math/log math/sinh math/tanh)
