# The last buffer that fits, and then one page more.
params:
  idle_context: 552_402_944
buffers:
  nearly_all: (device.memory - idle_context) // 2 MiB * 2 MiB - 2 MiB
  one_more: 1
