module gravity
  use bodies, only: wp, cluster
  implicit none
  private
  public :: leapfrog, kinetic_energy, potential_energy

  ! Added to each squared distance, so that close pairs stay finite.
  real(wp), parameter :: softening = 0.01_wp

contains

  subroutine accelerate(n, x, a)
    integer, intent(in) :: n
    real(wp), intent(in) :: x(n, 3)
    real(wp), intent(out) :: a(n, 3)
    real(wp) :: dx, dy, dz, square, pull
    integer :: i, j

    a = 0
    do j = 1, n
      do i = 1, n
        dx = x(j, 1) - x(i, 1)
        dy = x(j, 2) - x(i, 2)
        dz = x(j, 3) - x(i, 3)
        square = dx*dx + dy*dy + dz*dz + softening
        pull = 1/(n*square*sqrt(square))
        a(i, 1) = a(i, 1) + pull*dx
        a(i, 2) = a(i, 2) + pull*dy
        a(i, 3) = a(i, 3) + pull*dz
      end do
    end do
  end subroutine accelerate

  subroutine leapfrog(stars, dt, steps)
    type(cluster), intent(inout) :: stars
    real(wp), intent(in) :: dt
    integer, intent(in) :: steps
    real(wp), allocatable :: a(:, :)
    integer :: step

    allocate (a(size(stars%position, 1), 3))
    do step = 1, steps
      stars%position = stars%position + dt/2*stars%velocity
      call accelerate(size(a, 1), stars%position, a)
      stars%velocity = stars%velocity + dt*a
      stars%position = stars%position + dt/2*stars%velocity
    end do
  end subroutine leapfrog

  real(wp) function kinetic_energy(stars)
    type(cluster), intent(in) :: stars

    kinetic_energy = sum(stars%velocity**2)/(2*size(stars%velocity, 1))
  end function kinetic_energy

  real(wp) function potential_energy(stars) result(energy)
    type(cluster), intent(in) :: stars
    integer :: i, j, n

    n = size(stars%position, 1)
    energy = 0
    do j = 2, n
      do i = 1, j - 1
        energy = energy - 1/sqrt(sum((stars%position(i, :) - stars%position(j, :))**2) + softening)
      end do
    end do
    energy = energy/real(n, wp)**2
  end function potential_energy

end module gravity
