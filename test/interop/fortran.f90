! Hands weft descriptors as a Fortran compiler makes them.
program descriptors
  use, intrinsic :: iso_c_binding
  implicit none

  interface
    subroutine as_matrix(array, answer) bind(C)
      import :: c_char
      type(*), intent(in), optional :: array(..)
      character(kind=c_char, len=*), intent(out) :: answer
    end subroutine
    subroutine as_section(array, answer) bind(C)
      import :: c_char
      type(*), intent(in), optional :: array(..)
      character(kind=c_char, len=*), intent(out) :: answer
    end subroutine
    subroutine as_vector(array, answer) bind(C)
      import :: c_char
      type(*), intent(in), optional :: array(..)
      character(kind=c_char, len=*), intent(out) :: answer
    end subroutine
    subroutine as_complex(array, answer) bind(C)
      import :: c_char
      type(*), intent(in), optional :: array(..)
      character(kind=c_char, len=*), intent(out) :: answer
    end subroutine
    subroutine as_logical(array, answer) bind(C)
      import :: c_char
      type(*), intent(in), optional :: array(..)
      character(kind=c_char, len=*), intent(out) :: answer
    end subroutine
    subroutine as_points(array, answer) bind(C)
      import :: c_char
      type(*), intent(in), optional :: array(..)
      character(kind=c_char, len=*), intent(out) :: answer
    end subroutine
    subroutine as_allocatable(array, answer) bind(C)
      import :: c_char, c_int
      integer(c_int), allocatable, intent(in) :: array(:)
      character(kind=c_char, len=*), intent(out) :: answer
    end subroutine
  end interface
  type, bind(C) :: point
    real(c_double) :: x, y, z
  end type
  type, bind(C) :: tagged
    complex(c_double_complex) :: z
    real(c_double) :: tag
  end type

  character(kind=c_char, len=300) :: answer
  integer(c_int) :: a(20, 3), k
  integer(c_int), allocatable :: b(:)
  type(tagged), target :: pairs(2)
  complex(c_double_complex), pointer :: parts(:)
  logical :: failed = .false.

  a = reshape([(k, k=1, 60)], shape(a))
  call as_section(a(1:20:2, :), answer)
  call expect("30 apart: 1 21 41 3 23 43 5 25 45 7 27 47 9 29 49 11 31 51 13 33 53 15 35 55 17 37 57 19 39 59")
  call as_matrix(a(1:20:2, :), answer)
  call expect("the stride 2 on axis 0, but weft::ColMajor needs 1")
  call as_matrix(a(2:3, 1:3:2), answer)
  call expect("4 apart: 2 42 3 43")
  call as_section(a(20:1:-1, :), answer)
  call expect("the stride -1 on axis 0")

  call as_vector(a(5:5:7, 2), answer)
  call expect("1 in a row: 25")
  call as_vector(a(5:5:-3, 2), answer)
  call expect("1 in a row: 25")
  call as_matrix(a(5:4:2, :), answer)
  call expect("0 in a row:")

  call as_allocatable(b, answer)
  call expect("Fortran array 'a' is not allocated")
  allocate (b(-2:4), source=[(k, k=-2, 4)])
  call as_allocatable(b, answer)
  call expect("7 in a row: -2 -1 0 1 2 3 4")
  call as_vector(b, answer)
  call expect("7 in a row: -2 -1 0 1 2 3 4")
  deallocate (b)
  allocate (b(3:1))
  call as_allocatable(b, answer)
  call expect("0 in a row:")
  call as_vector(a(5 + size(b):4, 1), answer)
  call expect("0 in a row:")
  call as_vector(a(5 + size(b):1, 1), answer)
  call expect("0 in a row:")
  call as_matrix(a(5 + size(b):3, :), answer)
  call expect("0 in a row:")
  call with_assumed_size(a, a, 0, a)

  call as_vector(a, answer)
  call expect("has rank 2, but rank 1")
  call as_vector([1.0_c_double], answer)
  call expect("holds 8-byte reals, but 4-byte integers")
  call as_vector(answer=answer)
  call expect("absent optional argument")

  call as_complex([(1.0_c_double, 2.0_c_double)], answer)
  call expect("1 in a row: (1,2)")
  parts => pairs%z
  call as_complex(parts, answer)
  call expect("24 bytes on axis 0, which is no whole number of elements")
  call as_logical([.true._c_bool, .false._c_bool], answer)
  call expect("2 in a row: 1 0")
  call as_points([point(1, 2, 3), point(4, 5, 6)], answer)
  call expect("2 in a row: (1, 2, 3) (4, 5, 6)")
  if (failed) error stop

contains

  subroutine with_assumed_size(vector, matrix, rows, flat)
    integer(c_int), intent(in) :: rows, vector(5:*), matrix(20, *), flat(rows, *)
    call as_vector(vector, answer)
    call expect("Fortran array 'a' has an assumed size")
    call as_section(matrix, answer)
    call expect("Pass a section with an upper bound")
    call as_vector(vector(5:7), answer)
    call expect("3 in a row: 1 2 3")
    call as_matrix(flat, answer)
    call expect("0 in a row:")
  end subroutine

  subroutine expect(text)
    character(len=*), intent(in) :: text
    if (index(answer, text) /= 0) return
    print '(4a)', "expected '", text, "' in: ", trim(answer)
    failed = .true.
  end subroutine
end program
