# One kernel keeps nearly the whole heap and another frees it, three times over. Then two launches keep too much.
context: {heap: 64 MiB}
kernels:
  build: {threads: 9000, block: 128, malloc: {nodes: {size: 5874, freed: false}}}
  clear: {threads: 1, block: 32, frees: [nodes]}
steps:
  - repeat: 3
    steps: [{launch: build}, {launch: clear}]
  - launch: build
  - launch: build
