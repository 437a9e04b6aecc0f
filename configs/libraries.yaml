# What each library takes from the card by itself: for its first handle, with its code, and for each further one.
# They were measured on one card with one release, so for any other they are inferred, and either bound allows for as
# much again. NCCL's follows a rule, in src/workspace/nccl.cpp.
cublas:
  first_handle:
    value: 68 MiB
    high: 136 MiB
    <<: &h100 {low: 0, basis: inferred, source: an H100 with CUDA 13.0 (tests/data/h100-overheads.txt)}
  further_handle: {value: 64 MiB, high: 128 MiB, <<: *h100}
cublaslt:
  first_handle: {value: 2 MiB, high: 4 MiB, <<: *h100}
  further_handle: {value: 0, high: 0, <<: *h100}
cudnn:
  first_handle: {value: 10 MiB, high: 20 MiB, <<: *h100}
  further_handle: {value: 8 MiB, high: 16 MiB, <<: *h100}
cufft:
  first_handle: {value: 10 MiB, high: 20 MiB, <<: *h100}
  further_handle: {value: 0, high: 0, <<: *h100}
curand:
  first_handle: {value: 4 MiB, high: 8 MiB, <<: *h100}
  further_handle: {value: 0, high: 0, <<: *h100}
cusolver:
  first_handle: {value: 100 MiB, high: 200 MiB, <<: *h100}
  further_handle: {value: 96 MiB, high: 192 MiB, <<: *h100}
cusparse:
  first_handle: {value: 0, high: 0, <<: *h100}
  further_handle: {value: 0, high: 0, <<: *h100}
# CUDA-aware MPI was not measured. UCX stages messages in 128 fragments of 4 MiB, which are on the card only if it is told so.
mpi:
  first_handle: {value: 0, low: 0, high: 512 MiB, basis: inferred, source: UCX's RNDV_FRAG_SIZE and RNDV_FRAG_ALLOC_COUNT}
  further_handle: {value: 0, low: 0, high: 0, basis: inferred, source: its communicators share their transports}
