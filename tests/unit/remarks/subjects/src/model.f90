program model
  integer :: n, i
  integer, allocatable :: at(:)
  real(8), allocatable :: a(:)
  read *, n
  allocate(a(n), at(n))
  read *, a, at
  do i = 1, n ! scatter
    a(at(i)) = a(at(i)) + 1
  end do
  print *, a
end program
