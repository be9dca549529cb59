#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ulplab/ascendc/sdk/ulplab_device/abi.h"
#include "ulplab/number/format.h"

namespace ulplab::ascendc {

using device::Element;
using device::size_of;

// As an operator writes it: half, uint16_t.
std::string_view name_of(Element type);

// As a host file writes it: DT_FLOAT16. A name that is not known is `other`.
std::string_view host_name_of(Element type);
Element element_named_by_host(std::string_view name);

Element element_of(Type type);

// The dtype that it is, or the type of a result, if it is one.
std::optional<Type> dtype_of(Element type);
std::optional<Type> result_type_of(Element type);

// Whether a tensor of `element` holds values of this type, or their bits. An int8_t is taken at its word.
bool can_hold(Element element, Type type);

// The bytes of a number. Throws if the type cannot hold it.
std::string encode(Element type, std::string_view text);

// The number in the first bytes.
std::string decode(Element type, std::string_view bytes);

}  // namespace ulplab::ascendc
