// Relaxed atomic updates for host and device code. Each returns the value that it found.
#pragma once

#include <cstdint>
#include <limen/device/backend.hpp>
#include <type_traits>

namespace limen {
namespace detail {

#if LIMEN_DEVICE_PASS
// The vendors overload on unsigned long long, which std::uint64_t need not be.
template <class T>
using AtomicWord = std::conditional_t<std::is_same_v<T, std::uint64_t>, unsigned long long, T>;

template <class T>
LIMEN_INLINE AtomicWord<T>* atomic_word(T* target) {
  return reinterpret_cast<AtomicWord<T>*>(target);
}
#else
template <class T, class Update>
T atomic_update(T* target, Update update) {
  T found;
  __atomic_load(target, &found, __ATOMIC_RELAXED);
  T wanted = update(found);
  while (!__atomic_compare_exchange(target, &found, &wanted, true, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED)) {
    wanted = update(found);
  }
  return found;
}
#endif

}  // namespace detail

/// For float, double, std::int32_t, std::uint32_t and std::uint64_t.
template <class T>
LIMEN_INLINE T atomic_add(T* target, std::type_identity_t<T> value) {
#if LIMEN_DEVICE_PASS
  return atomicAdd(detail::atomic_word(target), detail::AtomicWord<T>{value});
#else
  if constexpr (std::is_integral_v<T>) {
    return __atomic_fetch_add(target, value, __ATOMIC_RELAXED);
  } else {
    return detail::atomic_update(target, [value](T found) { return found + value; });
  }
#endif
}

/// For std::int32_t, std::uint32_t and std::uint64_t.
template <class T>
LIMEN_INLINE T atomic_min(T* target, std::type_identity_t<T> value) {
#if LIMEN_DEVICE_PASS
  return atomicMin(detail::atomic_word(target), detail::AtomicWord<T>{value});
#else
  return detail::atomic_update(target, [value](T found) { return value < found ? value : found; });
#endif
}

/// For the same types as atomic_min.
template <class T>
LIMEN_INLINE T atomic_max(T* target, std::type_identity_t<T> value) {
#if LIMEN_DEVICE_PASS
  return atomicMax(detail::atomic_word(target), detail::AtomicWord<T>{value});
#else
  return detail::atomic_update(target, [value](T found) { return found < value ? value : found; });
#endif
}

LIMEN_INLINE std::uint32_t atomic_or(std::uint32_t* target, std::uint32_t bits) {
#if LIMEN_DEVICE_PASS
  return atomicOr(target, bits);
#else
  return __atomic_fetch_or(target, bits, __ATOMIC_RELAXED);
#endif
}

}  // namespace limen
