#!/bin/sh
# A compiler launcher that takes each object of the runtime from the build tree $RUNTIME_BUILD.
for word; do
  [ "$previous" = -o ] && output=$word
  previous=$word
done
case $output in
  *CMakeFiles/limen_device.dir/* | *CMakeFiles/limen_limen.dir/*)
    exec cp "$RUNTIME_BUILD/CMakeFiles/${output#*CMakeFiles/}" "$output" ;;
  *) exec "$@" ;;
esac
