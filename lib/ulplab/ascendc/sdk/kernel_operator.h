// The Ascend C device API, for ulplab's simulated core. Names and signatures follow the public API reference.
// Each call is handed to the core (abi.h), which checks it, runs it and costs it.
#pragma once

#include "ulplab_device/composed.h"
#include "ulplab_device/copies.h"
#include "ulplab_device/entry.h"
#include "ulplab_device/intrinsics.h"
#include "ulplab_device/library.h"
#include "ulplab_device/mask_register.h"
#include "ulplab_device/matrix.h"
#include "ulplab_device/newer_calls.h"
#include "ulplab_device/norms.h"
#include "ulplab_device/queues.h"
#include "ulplab_device/rearrange.h"
#include "ulplab_device/reductions.h"
#include "ulplab_device/register_arithmetic.h"
#include "ulplab_device/register_moves.h"
#include "ulplab_device/scalar_math.h"
#include "ulplab_device/softmax.h"
#include "ulplab_device/strided_copy.h"
#include "ulplab_device/system.h"
#include "ulplab_device/vector.h"
#include "ulplab_device/welford.h"
