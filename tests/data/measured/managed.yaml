buffers:
  field: {size: 3000 MiB, managed: true}
  parts: {size: 45 MiB, count: 7, managed: true}
  plain: 1 GiB
steps:
  - free: field
  - alloc: {larger: {size: 5000 MiB, managed: true}, small: {size: 3000, count: 5, managed: true}}
