# A real shared machine. The four `used` figures and the two 155 MiB contexts are from its nvidia-smi; the other
# processes' ids, names and sizes are assumed. As on the real one, they do not add up to `used`, which is what counts.
version: 1
name: busy-2080-ti
gpus:
  - device: rtx-2080-ti
    used: 10980 MiB
    processes:
      - {pid: 4101, name: idle notebook, used: 10659 MiB}
      - {pid: 5230, name: python (context only), used: 155 MiB}
      - {pid: 6377, name: python (context only), used: 155 MiB}
  - device: rtx-2080-ti
    used: 10984 MiB
    processes:
      - {pid: 5230, name: python, used: 10973 MiB}
  - device: rtx-2080-ti
    used: 1935 MiB
    processes:
      - {pid: 4412, name: idle notebook, used: 1201 MiB}
  - device: rtx-2080-ti
    used: 8849 MiB
    processes:
      - {pid: 6377, name: python, used: 8838 MiB}
