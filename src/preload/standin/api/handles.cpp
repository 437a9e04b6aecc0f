// The libraries whose handles take memory, and cuBLASLt's choice of a kernel.
#include "preload/standin/pytorch_pool.hpp"
#include "preload/standin/session.hpp"

namespace vramplan::standin {
namespace {

// Each library's own status for an allocation that failed.
constexpr int kBlasAllocationFailed = 3;
constexpr int kSolverAllocationFailed = 2;  // and cuSPARSE's
constexpr int kRandAllocationFailed = 102;
constexpr int kCudnnAllocationFailed = 4004;

int create_or(int failure, Library library, void** handle) {
  return create_library_handle(library, handle) ? 0 : failure;
}

int destroy(Library library) {
  destroy_library_handle(library);
  return 0;
}

// cublasLtMatmulHeuristicResult_t
struct MatmulChoice {
  std::array<std::uint64_t, 8> algorithm{};
  std::size_t workspace = 0;
  std::array<int, 6> status_and_waves{};
};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cublasCreate_v2(void** handle) { return create_or(kBlasAllocationFailed, Library::cublas, handle); }
int cublasDestroy_v2() { return destroy(Library::cublas); }
int cublasSetWorkspace_v2(void* /*handle*/, const void* workspace) {
  const LockedSession session;
  note_workspace(workspace);
  return 0;
}

int cublasLtCreate(void** handle) { return create_or(kBlasAllocationFailed, Library::cublaslt, handle); }
int cublasLtDestroy() { return destroy(Library::cublaslt); }
int cudnnCreate(void** handle) { return create_or(kCudnnAllocationFailed, Library::cudnn, handle); }
int cudnnDestroy() { return destroy(Library::cudnn); }
int curandCreateGenerator(void** handle) { return create_or(kRandAllocationFailed, Library::curand, handle); }
int cusolverDnCreate(void** handle) { return create_or(kSolverAllocationFailed, Library::cusolver, handle); }
int cusolverDnDestroy() { return destroy(Library::cusolver); }
int cusparseCreate(void** handle) { return create_or(kSolverAllocationFailed, Library::cusparse, handle); }
int cusparseDestroy() { return destroy(Library::cusparse); }

// The caller says how large a workspace it has, and any choice keeps within that.
int cublasLtMatmulAlgoGetHeuristic(void* /*handle*/, void* /*operation*/, void* /*a*/, void* /*b*/, void* /*c*/,
                                   void* /*d*/, void* /*preference*/, int /*wanted*/, MatmulChoice* choices,
                                   int* count) {
  *choices = {};
  *count = 1;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace vramplan::standin
