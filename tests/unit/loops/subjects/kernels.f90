! The loops of kernels.c.
module kernels
  implicit none
  interface
    real(8) function opaque(x)
      real(8), value :: x
    end function
  end interface
contains
  real(8) function reduction(a, n)
    integer :: n, i
    real(8) :: a(n)
    reduction = 0
    do i = 1, n  ! reduction
      reduction = reduction + a(i)
    end do
  end function

  subroutine triad(a, b, c, q, n)
    integer :: n, i
    real(8) :: a(n), b(n), c(n), q
    do i = 1, n  ! triad
      a(i) = b(i) + q * c(i)
    end do
  end subroutine

  subroutine strided(a, q, n)
    integer :: n, i
    real(8) :: a(17, n), q
    do i = 1, n  ! strided
      a(1, i) = q
    end do
  end subroutine

  subroutine indirect(a, places, q, n)
    integer :: n, i, places(n)
    real(8) :: a(n), q
    do i = 1, n  ! indirect
      a(places(i)) = a(places(i)) + q
    end do
  end subroutine

  subroutine divide(a, q, n)
    integer :: n, i
    real(8) :: a(n), q
    do i = 1, n  ! divide
      a(i) = q / a(i)
    end do
  end subroutine

  subroutine call(a, n)
    integer :: n, i
    real(8) :: a(n)
    do i = 1, n  ! call
      a(i) = opaque(a(i))
    end do
  end subroutine

  subroutine branchy(a, n)
    integer :: n, i
    real(8) :: a(n)
    do i = 1, n  ! branchy
      if (a(i) > 1) a(i) = opaque(a(i))
    end do
  end subroutine

  subroutine nested(a, q, n)
    integer :: n, i, j
    real(8) :: a(n, n), q
    do j = 1, n  ! nested outer
      do i = 1, n  ! nested inner
        a(i, j) = a(i, j) * q
      end do
    end do
  end subroutine
end module
