! A Fortran program that keeps its arrays, and hands one loop to weft.
program fortran
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_int
  implicit none

  ! [interface]
  interface
    integer(c_int) function weft_smooth(u, v, message) bind(C)
      import :: c_char, c_double, c_int
      real(c_double), intent(in) :: u(:, :)
      real(c_double), intent(inout) :: v(:, :)
      character(kind=c_char, len=*), intent(out) :: message
    end function
  end interface
  ! [/interface]

  integer, parameter :: nx = 60, ny = 40
  real(c_double), allocatable :: u(:, :), v(:, :), by_hand(:, :)
  character(kind=c_char, len=240) :: message
  integer :: i, j

  allocate (u(0:nx + 1, 0:ny + 1), v(nx, ny), by_hand(nx, ny))
  call random_number(u)
  v = 0
  do j = 1, ny
    do i = 1, nx
      by_hand(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))/4
    end do
  end do

  if (weft_smooth(u, v, message) /= 0) error stop trim(message)
  print '(a, es8.1)', "weft's loop differs from Fortran's by ", maxval(abs(v - by_hand))
  if (maxval(abs(v - by_hand)) > 1e-14_c_double) error stop "WRONG"

  ! Every other row is no ColMajor array, and weft says so.
  if (weft_smooth(u(0:nx:2, :), v, message) == 0) error stop "a section with gaps was taken"
  print '(2a)', "a mistake comes back as: ", trim(message)
  if (index(message, "stride 2") == 0) error stop "WRONG"
end program
