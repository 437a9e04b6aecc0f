buffers:
  a: {size: 1234567890, managed: true}
  b: {size: 77777777, count: 9, managed: true}
  c: {size: 300 kB, count: 40, managed: true}
steps:
  - free: b
  - alloc: {d: {size: 9876543210, managed: true}}
  - free: a
  - alloc: {e: {size: 555555555, count: 5, managed: true}}
