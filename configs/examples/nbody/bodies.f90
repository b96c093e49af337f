module bodies
  use, intrinsic :: iso_fortran_env, only: real64
  implicit none
  private
  public :: wp, cluster, spiral_cluster

  integer, parameter :: wp = real64

  ! Bodies of equal mass, which add up to 1. Arrays are indexed (body, axis).
  type :: cluster
    real(wp), allocatable :: position(:, :), velocity(:, :)
  end type cluster

contains

  ! A slowly turning ball. It uses no random numbers, which differ between compilers.
  function spiral_cluster(n) result(stars)
    integer, intent(in) :: n
    type(cluster) :: stars
    real(wp), parameter :: golden_angle = 2.399963229728653_wp
    real(wp) :: radius, height, angle
    integer :: i

    allocate (stars%position(n, 3), stars%velocity(n, 3))
    do i = 1, n
      radius = ((mod(37*i, 101) + 0.5_wp)/101)**(1.0_wp/3)
      height = 1 - (2*i - 1.0_wp)/n
      angle = golden_angle*i
      stars%position(i, 1) = radius*sqrt(1 - height**2)*cos(angle)
      stars%position(i, 2) = radius*sqrt(1 - height**2)*sin(angle)
      stars%position(i, 3) = radius*height
    end do
    stars%velocity(:, 1) = -0.5_wp*stars%position(:, 2)
    stars%velocity(:, 2) = 0.5_wp*stars%position(:, 1)
    stars%velocity(:, 3) = 0
  end function spiral_cluster

end module bodies
