#pragma once

/// For a fast path's conditions. Unlike the attribute, it reaches each operand of &&, so that the
/// path runs straight through with no jump taken.
#define LIKELY(...) __builtin_expect(static_cast<bool>(__VA_ARGS__), 1)
