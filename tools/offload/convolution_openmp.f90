! convolution.f90 with OpenMP's directives. Usage: convolution_openmp NX NY
! gfortran -O2 -fopenmp -foffload=nvptx-none -foffload-options=-misa=sm_75 -static-libgfortran convolution_openmp.f90
program convolution
  implicit none
  integer :: nx, ny, i, j, k, m
  character(16) :: word
  complex(8), allocatable :: conv(:, :, :, :), out(:, :)
  complex(8) :: window(512), total
  call get_command_argument(1, word); read (word, *) nx
  call get_command_argument(2, word); read (word, *) ny
  allocate (conv(nx, ny, 64, 9), out(nx, ny)); conv = (1, 0)
  !$omp target data map(to: conv) map(from: out)
  do m = 1, 9
    !$omp target teams distribute parallel do collapse(2) private(window, total, k)
    do j = 1, ny
      do i = 1, nx
        do k = 1, 512
          window(k) = conv(i, j, mod(k, 64) + 1, m) * k
        end do
        total = 0
        do k = 1, 512
          total = total + window(k) * window(mod(k * i, 512) + 1)
        end do
        out(i, j) = total
      end do
    end do
  end do
  !$omp end target data
  print *, out(1, 1)
end program
