module physics
contains
  subroutine advance(a, n)
    integer :: n, i
    real :: a(n)
    !$omp parallel do
    do i = 1, n
      a(i) = sin(a(i))
    end do
    call clamp
  contains
    subroutine clamp
      print *, a(1)
    end subroutine
  end subroutine
end module

subroutine report(a)
  real :: a(100)
  print *, a(2)
end subroutine

program weather
  use physics
  real :: a(100)
  read *, a
  call advance(a, 100)
  call report(a)
end program
