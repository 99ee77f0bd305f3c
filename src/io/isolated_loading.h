/* For C and C++: the flag with which dlopen keeps a host's own copies of common libraries from
 * replacing ours. It is 0 under the sanitizers, which refuse it. */
#pragma once

#include <dlfcn.h>

#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define CKN_SANITIZED
#endif
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || defined(CKN_SANITIZED)
#define CKN_ISOLATED 0
#else
#define CKN_ISOLATED RTLD_DEEPBIND
#endif
