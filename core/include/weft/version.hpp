// The one place that states weft's version: the build reads it from here.
#pragma once

#define WEFT_VERSION_MAJOR 0
#define WEFT_VERSION_MINOR 2
#define WEFT_VERSION_PATCH 0

/// The version as one number for `#if`: 1.2.3 is 10203.
#define WEFT_VERSION (WEFT_VERSION_MAJOR * 10000 + WEFT_VERSION_MINOR * 100 + WEFT_VERSION_PATCH)

#define WEFT_DETAIL_QUOTE(major, minor, patch) #major "." #minor "." #patch
#define WEFT_DETAIL_EXPAND_AND_QUOTE(major, minor, patch) WEFT_DETAIL_QUOTE(major, minor, patch)

/// The version as a string literal, such as "1.2.3".
#define WEFT_VERSION_STRING \
  WEFT_DETAIL_EXPAND_AND_QUOTE(WEFT_VERSION_MAJOR, WEFT_VERSION_MINOR, WEFT_VERSION_PATCH)
